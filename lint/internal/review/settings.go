package review

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/affected"
)

// A change is not trusted to set the rules that it is checked by. This file gives what the base
// would check a module with: its configuration, its CRDs and its policies. Its ignore comments are in comments.go.

// Settings are the base's settings for one module of the head.
type Settings struct {
	// Settings has the base's configuration, applied to the head's files, and the base's CRDs.
	simulate.Settings
	// Differ is set where the configuration, a CRD or a policy may be another than the head's.
	Differ bool
	// Excluded is set where only the base's configuration finds the module.
	Excluded bool
	// Err says why the base's configuration cannot be used. Config is then the head's.
	Err error
}

// Settings returns the base's settings for a module that has been reviewed. It returns nil where
// the base is no revision, or nothing has changed.
func (b *Base) Settings(m *simulate.Module) *Settings {
	if b.repo == nil || b.run == nil {
		return nil
	}
	b.mu.Lock()
	was := cmp.Or(b.paired[m.Target].Dir, b.inBase(m.Target).Dir)
	b.mu.Unlock()

	s := &Settings{Excluded: slices.Contains(b.excluded, m.Target)}
	s.Config = m.Config
	s.CRDFolder = b.sourceInBase(filepath.Join(was, simulate.CRDFolder))
	s.RepositoryCRDs = b.repositoryCRDs(m)
	moved := was != b.inBase(m.Target).Dir
	settings, err := b.configInBase(was, m.Dir)
	switch {
	case err != nil:
		placed := source.AsError(err, source.Place{})
		s.Err = b.fault(placed.Place, placed.Message)
	case moved || b.configChanged(m.Dir) || b.sourcesChanged(m.Config):
		s.Config = settings
		s.Differ = true
	}
	own := m.Settings()
	s.Differ = s.Differ || b.treeChanged(own.CRDFolder) || !slices.Equal(s.RepositoryCRDs, own.RepositoryCRDs)
	return s
}

// repositoryCRDs returns the base's form of the CRDs that an ordinary Composition gets from anywhere in the repository.
func (b *Base) repositoryCRDs(m *simulate.Module) []string {
	if m.Format != discover.Composition {
		return nil
	}
	var paths []string
	for _, path := range m.Settings().RepositoryCRDs {
		if was := b.sourceInBase(rebase(path, b.head.Root, b.run.Root)); source.Exists(was) {
			paths = append(paths, was)
		}
	}
	// The head no longer names a file that was deleted, moved or emptied.
	for _, change := range b.changes {
		was := filepath.Join(b.run.Root, filepath.FromSlash(change.From))
		if !isDefinition(was) || filepath.Ext(was) == ".cue" || slices.Contains(paths, was) {
			continue
		}
		if text, _ := source.ReadText(was); definesCRD.Match(text) {
			paths = append(paths, was)
		}
	}
	return paths
}

var definesCRD = regexp.MustCompile(`(?m)^(?:kind|\s{0,4}"kind"): *"?CustomResourceDefinition`)

// ConfigAt returns the base's configuration for a folder of the head, or nil where it cannot be read.
func (b *Base) ConfigAt(dir string) *config.Config {
	return b.configs.Get(dir, func() *config.Config {
		was := rebase(dir, b.head.Root, b.run.Root)
		if source.Within(filepath.Dir(dir), b.head.Root) && dir != filepath.Dir(dir) && !source.Exists(filepath.Join(was, config.FileName)) {
			return b.ConfigAt(filepath.Dir(dir))
		}
		settings, _ := b.configInBase(was, dir) // Settings reports the error
		return settings
	})
}

// AllowedFunctions returns the images that the base lets a module in dir run. decides is false
// where the head's settings stand: the base is no revision, or nothing has changed.
func (b *Base) AllowedFunctions(dir string) (images []string, decides bool) {
	if b.repo == nil || b.run == nil {
		return nil, false
	}
	if settings := b.ConfigAt(dir); settings != nil {
		images = settings.Functions.Images
	}
	return images, true
}

// configInBase returns the configuration of the base's folder was, applied to the head's folder dir.
func (b *Base) configInBase(was, dir string) (*config.Config, error) {
	settings, err := config.FindWithin(was, b.run.Root)
	if err != nil {
		return nil, err
	}
	subject := func(file string) string {
		if source.Within(file, dir) {
			return rebase(file, dir, was)
		}
		return rebase(file, b.head.Root, b.run.Root)
	}
	return settings.Across(config.Translation{Subject: subject, Source: b.sourceInBase}), nil
}

// sourceInBase returns where to read a file or folder of the base. One that has not changed was
// not copied: the head has the same.
func (b *Base) sourceInBase(path string) string {
	inHead := rebase(path, b.run.Root, b.head.Root)
	if source.Escapes(inHead, b.head.Root) {
		return filepath.Join(b.run.Root, ".git") // which the copy lacks, so nothing is read
	}
	if b.treeChanged(inHead) {
		return path
	}
	return inHead
}

// configChanged reports a change to a configuration at or above a folder.
func (b *Base) configChanged(dir string) bool {
	for above := range affected.Upward(dir) {
		file := filepath.Join(above, config.FileName)
		if b.changed.Has(file) || b.changed.Has(source.Resolve(file)) {
			return true
		}
		if above == b.head.Root {
			break
		}
	}
	return false
}

func (b *Base) sourcesChanged(settings *config.Config) bool {
	return slices.ContainsFunc(settings.Sources(), b.treeChanged)
}

// treeChanged reports a change at or below a path of the head, or to what a link there leads to.
func (b *Base) treeChanged(tree string) bool {
	return b.changedTrees.Get(tree, func() bool {
		if b.changed.AnyIn(tree) || b.changed.AnyIn(source.Resolve(tree)) || len(b.changed.Around(tree)) > 0 {
			return true
		}
		changed := false
		// What cannot be listed is reported by whoever reads it.
		_ = source.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type()&fs.ModeSymlink != 0 && b.changed.AnyIn(source.Resolve(path)) {
				changed = true
			}
			return nil
		})
		return changed
	})
}

// SourceChanged reports whether a path that Settings.Config resolves is one that the change touches.
func (b *Base) SourceChanged(path string) bool { return source.Within(path, b.run.Root) }
