package loaded

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"strings"

	"cuelang.org/go/mod/modfile"

	"github.com/cuegate/cuegate/internal/data/source"
)

// An API below the root of its CUE module is published as a module of its own. The packages that it
// imports from the larger one go into its cue.mod/usr, where their import paths still find them.
// The published module.cue names the larger module, so that those packages still count as the author's.
const (
	customKey = "cuegate.dev"
	originKey = "sharedPackagesOf"
)

// MarkOrigin records in a module file the path, with no major version, of the module that it was cut from.
func MarkOrigin(file *modfile.File, origin string) {
	file.Custom = map[string]map[string]any{customKey: {originKey: origin}}
}

// SharedFolder returns the slash-separated folder, within a module, that holds its origin's packages, or "".
func SharedFolder(file *modfile.File) string {
	origin, _ := file.Custom[customKey][originKey].(string)
	if !fs.ValidPath(origin) {
		return ""
	}
	return "cue.mod/usr/" + origin
}

// Authorship tells the author's files from dependencies and vendored packages.
type Authorship struct {
	root, sharedFolder string
}

// Owns reports whether a file is the author's.
func (a Authorship) Owns(file string) bool {
	rel, inside := strings.CutPrefix(file, a.root+string(filepath.Separator))
	rel = filepath.ToSlash(rel)
	if !strings.HasPrefix(rel, "cue.mod/") || rel == "cue.mod/module.cue" {
		return inside
	}
	return inside && a.sharedFolder != "" && strings.HasPrefix(rel, a.sharedFolder+"/")
}

// Shared returns the author's CUE files that the package in dir may load, and that are not its own or below it.
func Shared(dir string) []string {
	root := cmp.Or(source.Nearest(dir, "cue.mod"), dir)
	vendor := filepath.Join(root, "cue.mod", "usr")
	if dir == root && !source.Exists(vendor) {
		return nil
	}
	reach := Survey(dir)
	var files []string
	for _, input := range reach.Inputs {
		isCUE := input.Kind == source.Content && filepath.Ext(input.Path) == ".cue"
		if !isCUE || !reach.Owns(input.Path) || filepath.Base(filepath.Dir(input.Path)) == "cue.mod" {
			continue
		}
		if !source.Within(input.Path, dir) || source.Within(input.Path, vendor) {
			files = append(files, input.Path)
		}
	}
	return files
}
