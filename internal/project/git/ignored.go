package git

import (
	"bytes"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
)

// Pattern is the line of an ignore file that keeps a file out of the repository.
type Pattern struct {
	// File is absolute. It may be the clone's or the user's own list, outside the work tree.
	File string
	Line int
	Text string
}

// Ignored returns the pattern for each of the absolute paths that git ignores, and that no clone will therefore have.
// A tracked file is never ignored. The paths need not exist, and may lie in several repositories or in none.
func Ignored(ctx context.Context, paths []string) (map[string]Pattern, error) {
	// Git refuses a path that passes through a link or into a submodule, so each is asked of its own work tree.
	byRoot := map[string]map[string][]string{}
	locate := locator{}
	for _, path := range paths {
		root, name := locate.find(path)
		if root == "" {
			continue
		}
		if byRoot[root] == nil {
			byRoot[root] = map[string][]string{}
		}
		byRoot[root][name] = append(byRoot[root][name], path)
	}
	ignored := map[string]Pattern{}
	for root, given := range byRoot {
		repo := &Repo{Root: root}
		patterns, err := repo.ignoredAmong(ctx, slices.Collect(maps.Keys(given)))
		if err != nil {
			return nil, err
		}
		for name, pattern := range patterns {
			for _, path := range given[name] {
				ignored[path] = pattern
			}
		}
	}
	return ignored, nil
}

// locator remembers where folders are, since most files share theirs.
type locator map[string]location

type location struct{ root, inside string }

// find returns the work tree that holds a file, or "", and the file's path within it.
func (l locator) find(file string) (root, name string) {
	dir := filepath.Dir(file)
	at, known := l[dir]
	if !known {
		resolved := source.Resolve(dir)
		at.root, _ = Root(resolved)
		at.inside, _ = filepath.Rel(at.root, resolved) // both are absolute where there is a root
		l[dir] = at
	}
	return at.root, path.Join(filepath.ToSlash(at.inside), filepath.Base(file))
}

// ignoredAmong also records what its answer depends on. That is only the files of patterns, unless one of them matches.
func (r *Repo) ignoredAmong(ctx context.Context, names []string) (map[string]Pattern, error) {
	read := map[string]bool{}
	for _, name := range names {
		for dir := path.Dir(name); !read[dir]; dir = path.Dir(dir) {
			read[dir] = true
			_, _ = source.ReadBytes(r.Abs(path.Join(dir, ".gitignore")))
		}
	}
	_, _ = source.ReadBytes(r.Abs(".git/info/exclude"))
	matched, err := r.checkIgnore(ctx, names, "--no-index")
	if err != nil || len(matched) == 0 {
		return nil, err
	}
	source.MarkVolatile()
	return r.checkIgnore(ctx, names, "--index")
}

func (r *Repo) checkIgnore(ctx context.Context, names []string, index string) (map[string]Pattern, error) {
	// This command refuses literal pathspecs. The prefix keeps a name that starts with a colon plain.
	const here = "./"
	var stdin, stderr bytes.Buffer
	for _, name := range names {
		stdin.WriteString(here + name + "\x00")
	}
	cmd := r.command(ctx, []string{"GIT_LITERAL_PATHSPECS=0"}, "check-ignore", "--stdin", "-z", "--verbose", index)
	cmd.Stdin = &stdin
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil && !answeredNo(err) {
		return nil, failure(ctx, "check-ignore", &stderr, err)
	}
	patterns := map[string]Pattern{}
	for fields := records(string(out)); len(fields) >= 4; fields = fields[4:] {
		pattern := Pattern{File: fields[0], Text: fields[2]}
		if strings.HasPrefix(pattern.Text, "!") {
			continue
		}
		pattern.Line, _ = strconv.Atoi(fields[1]) // git writes digits
		if !filepath.IsAbs(pattern.File) {
			pattern.File = r.Abs(pattern.File)
		}
		patterns[strings.TrimPrefix(fields[3], here)] = pattern
	}
	return patterns, nil
}
