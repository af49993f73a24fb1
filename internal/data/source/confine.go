package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// allowed counts the callers that let links and paths lead into each folder.
var allowed = struct {
	sync.Mutex
	folders map[string]int
}{folders: map[string]int{}}

// Allow lets a repository's links and paths lead into absolute folders, until release is called.
func Allow(folders ...string) (release func()) {
	count := func(by int) {
		allowed.Lock()
		defer allowed.Unlock()
		for _, folder := range folders {
			allowed.folders[Resolve(folder)] += by
		}
	}
	count(1)
	return func() { count(-1) }
}

func isAllowed(path string) bool {
	allowed.Lock()
	defer allowed.Unlock()
	for folder, callers := range allowed.folders {
		if callers > 0 && Within(path, folder) {
			return true
		}
	}
	return false
}

// Repository returns the root of the git repository around an absolute folder, or "".
func Repository(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Escapes reports whether an absolute path, which a file in dir names, leads out of dir's repository
// and into no allowed folder. Git's own folder counts as outside, since CI keeps its token there.
func Escapes(path, dir string) bool {
	root := Repository(Resolve(dir))
	destination := Resolve(path)
	note(Input{Kind: Destination, Path: path}, func() string { return destination })
	if root == "" || isAllowed(destination) {
		return false
	}
	return !Within(destination, root) || inGitFolder(destination, root)
}

func inGitFolder(path, root string) bool {
	rel, _ := filepath.Rel(root, path) // both are absolute
	return slices.ContainsFunc(strings.Split(rel, string(filepath.Separator)), func(name string) bool { return strings.EqualFold(name, ".git") })
}

// OutsideAdvice ends a message about a path that Escapes.
const OutsideAdvice = "leads out of the repository, so it is not read; copy the files in, or name their folder with --allow-path"

// confine refuses a path that goes through a link which leads out of the link's repository.
func confine(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	for link := path; link != filepath.Dir(link); link = filepath.Dir(link) {
		info, err := os.Lstat(link)
		if err != nil || info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
			continue
		}
		// The link's own target may be sound, as the root is, and the rest of the path lead into .git.
		if Escapes(link, filepath.Dir(link)) || Escapes(path, filepath.Dir(link)) {
			return &Error{Place: Line(link, 1), Message: "this symbolic link " + OutsideAdvice}
		}
	}
	return nil
}
