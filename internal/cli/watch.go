package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
)

// watch repeats the command line whenever a file is saved. Each check is a process of its own,
// so that the next save can end one that runs away.
func watch(cmd *cobra.Command, paths []string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	args := slices.Clone(os.Args[1:])
	end := len(args)
	if i := slices.Index(args, "--"); i >= 0 {
		end = i
	}
	args = slices.Insert(args, end, "--watch=false")

	for {
		if err := watchFolders(watcher, paths); err != nil {
			return fmt.Errorf("--watch: %w", err)
		}
		if isTerminal(os.Stdout) {
			fmt.Fprint(cmd.OutOrStdout(), "\x1b[H\x1b[2J")
		}
		ctx, stop := context.WithCancel(cmd.Context())
		child := exec.CommandContext(ctx, program, args...)
		child.Stdout, child.Stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
		child.Cancel, child.WaitDelay = func() error { return child.Process.Signal(os.Interrupt) }, time.Second
		finished := make(chan struct{})
		go func() {
			defer close(finished)
			if _ = child.Run(); ctx.Err() == nil { // it has printed its verdict
				fmt.Fprintln(cmd.ErrOrStderr(), "watching for changes; Ctrl-C ends")
			}
		}()
		err := nextSave(cmd.Context(), watcher)
		stop()
		<-finished
		if err != nil {
			return err
		}
	}
}

// watchFolders adds the folders under the paths, those of their modules, and their configurations'.
func watchFolders(watcher *fsnotify.Watcher, paths []string) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	roots := slices.Clone(paths)
	targets, _ := discover.Find(paths...) // the check says what is wrong
	for _, target := range targets {
		roots = append(roots, target.Dir)
		if settings, err := config.Find(target.Dir); err == nil {
			if err := watcher.Add(filepath.Dir(cmp.Or(settings.File, filepath.Join(target.Dir, config.FileName)))); err != nil {
				return err
			}
		}
	}
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || !entry.IsDir():
				return nil
			case path != root && entry.Name() != "cue.mod" && discover.Skipped(entry.Name()):
				return fs.SkipDir
			}
			return watcher.Add(path)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// nextSave waits for a change that could matter, and for the editor to finish making it.
func nextSave(ctx context.Context, watcher *fsnotify.Watcher) error {
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-watcher.Errors:
			return fmt.Errorf("--watch: %w", err)
		case <-settled:
			return nil
		case event := <-watcher.Events:
			info, err := os.Stat(event.Name)
			read := slices.Contains([]string{".cue", ".txtar", ".yaml", ".yml", ".json"}, filepath.Ext(event.Name))
			if event.Op != fsnotify.Chmod && (read || err == nil && info.IsDir()) {
				settled = time.After(50 * time.Millisecond)
			}
		}
	}
}
