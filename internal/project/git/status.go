package git

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
)

// Change is one file that differs. From is "" for a new file, To is "" for a deleted one,
// and they differ for a renamed one.
type Change struct {
	From, To string
}

// Paths returns every path that the changes touch, on either side, sorted.
func Paths(changes []Change) []string {
	paths := map[string]bool{}
	for _, change := range changes {
		paths[change.From], paths[change.To] = true, true
	}
	delete(paths, "")
	return slices.Sorted(maps.Keys(paths))
}

// Changed lists the files that differ between rev and the work tree. Untracked files that are
// not ignored count as new, so a move that git has not been told of is a deletion and a new file.
func (r *Repo) Changed(ctx context.Context, rev string) ([]Change, error) {
	hash, err := r.Resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	// "git diff" rewrites the index when it finds a file touched but equal, so it gets a copy.
	scratch, err := os.MkdirTemp("", "cuegate-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	index := filepath.Join(scratch, "index")
	if err := r.copyIndex(ctx, index); err != nil {
		return nil, err
	}
	changes, err := r.diff(ctx, []string{"GIT_INDEX_FILE=" + index}, hash)
	if err != nil {
		return nil, err
	}
	untracked, err := r.run(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	for _, path := range records(untracked) {
		changes = append(changes, Change{To: path})
	}
	return changes, err
}

func (r *Repo) copyIndex(ctx context.Context, to string) error {
	dir, err := r.run(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	from := filepath.Join(dir, "index")
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	// The index's own time tells git which entries are too recent to trust.
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// Staged lists what the next commit changes, deletions included. Under a hook it reads the index
// that is being committed, which "git commit -a" and "git commit FILE" keep in a file of its own.
func (r *Repo) Staged(ctx context.Context) ([]Change, error) {
	var env []string
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		dir, err := r.run(ctx, "rev-parse", "--absolute-git-dir")
		if err != nil {
			return nil, err
		}
		if index, err = filepath.Abs(index); err != nil {
			return nil, err
		}
		if source.Resolve(filepath.Dir(index)) == source.Resolve(dir) {
			env = []string{"GIT_INDEX_FILE=" + index}
		}
	}
	return r.diff(ctx, env, "--cached")
}

func (r *Repo) diff(ctx context.Context, env []string, against string) ([]Change, error) {
	out, err := r.runWith(ctx, env, "diff", "--name-status", "-z", "--find-renames", "--no-ext-diff", against, "--")
	var changes []Change
	for fields := records(out); len(fields) >= 2; fields = fields[2:] {
		change := Change{From: fields[1], To: fields[1]}
		switch fields[0][0] {
		case 'A':
			change.From = ""
		case 'D':
			change.To = ""
		case 'R':
			change.To, fields = fields[2], fields[1:]
		}
		changes = append(changes, change)
	}
	return changes, err
}

// Tracked lists the files that git tracks at or under a path within the repository.
func (r *Repo) Tracked(ctx context.Context, path string) ([]string, error) {
	out, err := r.run(ctx, "ls-files", "-z", "--", path)
	return slices.Compact(records(out)), err // a conflict lists its file once for each side
}

// Dirty lists the files at or under a path within the repository that are not as committed,
// untracked ones included.
func (r *Repo) Dirty(ctx context.Context, path string) ([]string, error) {
	out, err := r.run(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", path)
	var files []string
	for _, record := range records(out) {
		files = append(files, record[len("XY "):])
	}
	return files, err
}

// DirtyAmong lists, as paths within the repository, those of some absolute files that are not as committed.
func (r *Repo) DirtyAmong(ctx context.Context, files []string) ([]string, error) {
	dirty, err := r.Dirty(ctx, ".")
	return slices.DeleteFunc(dirty, func(name string) bool { return !slices.Contains(files, r.Abs(name)) }), err
}
