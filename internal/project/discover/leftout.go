package discover

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
)

// Omission is something that looks like an API, and that a search of its folder passes over.
type Omission struct {
	Place source.Place
	// Reason completes "this looks like an API, but is not checked: ".
	Reason, Remedy string
}

// LeftOut returns the omissions at or below an absolute folder. What the configuration excludes is none.
func LeftOut(dir string) []Omission {
	settings, _ := config.Find(dir) // a broken configuration is reported by each module
	var found []Omission
	omissions(dir, settings, &found)
	return found
}

func omissions(dir string, settings *config.Config, found *[]Omission) {
	entries, _ := source.PeekDir(dir, ".cue", config.FileName, "/") // the search for modules reports it
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == config.FileName }) {
		settings, _ = config.Find(dir)
	}
	if slices.ContainsFunc(entries, isCUEFile) {
		*found = append(*found, omissionOf(dir)...)
	}
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(dir, name)
		switch {
		case !entry.IsDir() || settings != nil && settings.Matches(settings.Exclude, path):
		case !Skipped(name) || isAPINamedVendor(path):
			omissions(path, settings, found)
		case name == "vendor" || name == "testdata":
			if inside, _ := Under(path); len(inside) > 0 {
				*found = append(*found, Omission{
					Place:  firstLine(inside[0]),
					Reason: fmt.Sprintf("folders named %s are not searched", name),
					Remedy: "move it, name its folder on the command line, or add the folder to `exclude` in " + config.FileName,
				})
			}
		}
	}
}

func omissionOf(dir string) []Omission {
	outline := ReadOutline(dir)
	at := firstLine(Target{Dir: dir})
	switch {
	case outline.contractParts() < 2:
	case ModuleRoot(dir) == "":
		return []Omission{{Place: at, Reason: "there is no cue.mod in its folder or above it", Remedy: "run `cue mod init`"}}
	case !outline.isAPI(dir) && len(importers(dir)) == 0:
		return []Omission{{Place: at, Reason: "it has no `out` field", Remedy: "add `out`, with `input` and `resources`"}}
	}
	return nil
}

func firstLine(t Target) source.Place {
	if files := PackageFiles(t.Dir); t.File == "" && len(files) > 0 {
		return source.Line(files[0], 1)
	}
	return source.Line(cmp.Or(t.File, t.Dir), 1)
}
