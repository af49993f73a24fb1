package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

// checkOnEachSave checks again whenever something changes that the last check has read. The cache
// keeps that to the modules that read it.
func (f *checkFlags) checkOnEachSave(cmd *cobra.Command, options lint.Options) error {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("--watch: %w", err)
	}
	defer events.Close()
	w := &watcher{events: events, options: options}
	for {
		if isTerminal(os.Stdout) {
			fmt.Fprint(cmd.OutOrStdout(), "\x1b[H\x1b[2J")
		}
		if f.fix {
			tell(cmd, applyFixes(cmd, options))
		}
		if err := w.watchPaths(cmd.Context()); err != nil {
			return fmt.Errorf("--watch: %w", err)
		}
		result, err := w.check(cmd.Context())
		if errors.Is(err, errSaved) {
			continue
		}
		if result != nil {
			err = f.print(cmd, result, err)
		}
		if cmd.Context().Err() != nil {
			return cmd.Context().Err()
		}
		tell(cmd, err)
		fmt.Fprintln(cmd.ErrOrStderr(), "watching for changes; Ctrl-C ends")
		if err := w.awaitChange(cmd.Context(), result); err != nil {
			return err
		}
	}
}

// tell prints an error that does not end the watch.
func tell(cmd *cobra.Command, err error) {
	if err != nil && !errors.Is(err, errFindings) {
		fmt.Fprintln(cmd.ErrOrStderr(), "cuegate:", report.PlainLines(err.Error(), "  "))
	}
}

type watcher struct {
	events  *fsnotify.Watcher
	options lint.Options
	// modules is what was to be checked when the last check began.
	modules []lint.Entry
	// targets also tells which files each Composition is loaded from, which a new file may change.
	targets []discover.Target
}

// watchPaths adds the folders under the paths, in which new modules may appear.
func (w *watcher) watchPaths(ctx context.Context) error {
	w.modules, _ = rules.List(ctx, w.options) // the check says what is wrong
	roots := w.options.Paths
	if len(roots) == 0 {
		roots = []string{"."}
	}
	w.targets, _ = discover.FindEach(roots) // likewise
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || !entry.IsDir() && path != root:
				return nil
			case path != root && entry.Name() != "cue.mod" && discover.Skipped(entry.Name()):
				return fs.SkipDir
			}
			return w.events.Add(path)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var errSaved = errors.New("a file was saved during the check")

// check ends a long check early when a file is saved, which may be what stops a runaway.
func (w *watcher) check(ctx context.Context) (*lint.Report, error) {
	ctx, stop := context.WithCancelCause(ctx)
	started := time.Now()
	var listening sync.WaitGroup
	listening.Go(func() {
		for {
			file, err := w.nextSave(ctx)
			if err != nil {
				return
			}
			// What --fix wrote is older, and the golden and the cache are the check's own to write.
			isSource := slices.Contains([]string{".cue", ".txtar", ".yaml", ".yml"}, filepath.Ext(file))
			if info, err := os.Stat(file); err == nil && isSource && info.ModTime().After(started) && !isSame(info, w.options.XRDGolden) {
				stop(errSaved)
			}
		}
	})
	result, err := checkInWorkers(ctx, w.options)
	stop(nil)
	listening.Wait()
	if result == nil && errors.Is(context.Cause(ctx), errSaved) {
		return nil, errSaved
	}
	return result, err
}

func isSame(info fs.FileInfo, path string) bool {
	other, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}

// awaitChange returns once the result, which may be nil, no longer stands.
func (w *watcher) awaitChange(ctx context.Context, result *lint.Report) error {
	inputs := source.Record{Volatile: true}
	if result != nil {
		inputs = result.Inputs
	}
	for _, answer := range inputs.Answers {
		// Shared packages, CRDs and settings may lie outside the paths. A folder may be absent.
		if answer.Kind != source.Existence && source.Within(answer.Path, result.Root) {
			_ = w.events.Add(filepath.Dir(source.Resolve(answer.Path)))
		}
	}
	// The first round sees to what was saved as the check ended.
	for !w.outdated(ctx, inputs) {
		if _, err := w.nextSave(ctx); err != nil {
			return err
		}
		if inputs.Volatile {
			break
		}
	}
	return nil
}

func (w *watcher) outdated(ctx context.Context, inputs source.Record) bool {
	before := *w
	_ = w.watchPaths(ctx) // the next check reports it
	if !slices.Equal(before.modules, w.modules) || !slices.Equal(before.targets, w.targets) {
		return true
	}
	return slices.ContainsFunc(inputs.Answers, func(a source.Answer) bool { return a.Ask() != a.Sum })
}

// nextSave waits for a change to a file, and for the editor to finish making it.
func (w *watcher) nextSave(ctx context.Context) (file string, err error) {
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case err := <-w.events.Errors:
			return "", fmt.Errorf("--watch: %w", err)
		case <-settled:
			return file, nil
		case event := <-w.events.Events:
			if event.Op != fsnotify.Chmod && !isOwnOutput(event.Name) {
				file = event.Name
				settled = time.After(50 * time.Millisecond)
			}
		}
	}
}

// isOwnOutput reports whether this command's output is redirected to a file.
func isOwnOutput(path string) bool {
	return slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(output *os.File) bool {
		info, err := output.Stat()
		return err == nil && isSame(info, path)
	})
}
