package scaffold

import (
	"path/filepath"
	"strings"
	"unicode"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
)

// SharedRoot returns the root of the CUE module that a new API in an absolute folder joins, or "".
// An API joins none below another API, since CUE would merge two packages of one name.
func SharedRoot(dir string) string {
	root := discover.ModuleRoot(dir)
	if repository, ok := git.Root(dir); root == "" || root == dir || ok && !source.Within(root, repository) {
		return ""
	}
	for above := filepath.Dir(dir); source.Within(above, root); above = filepath.Dir(above) {
		if discover.IsAPI(above) {
			return ""
		}
		if above == root {
			break
		}
	}
	return root
}

// KindOf returns the kind that a folder's name suggests, such as MessageQueue for message-queue, or "".
func KindOf(dir string) string {
	kind := ""
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(filepath.Base(dir), isSeparator) {
		kind += strings.ToUpper(word[:1]) + word[1:]
	}
	if !kindName.MatchString(kind) {
		return ""
	}
	return kind
}
