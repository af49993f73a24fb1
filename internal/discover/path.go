package discover

import (
	"path/filepath"

	"cuelang.org/go/mod/modfile"

	"github.com/cuegate/cuegate/internal/source"
)

// ModulePath returns the path of the CUE module around dir, such as example.com/web@v0, without
// loading it. It is "" where there is none, or its module file cannot be read.
func ModulePath(dir string) string {
	root := ModuleRoot(dir)
	name := filepath.Join(root, "cue.mod", "module.cue")
	if data, err := source.ReadText(name); err == nil && root != "" {
		if file, err := modfile.ParseNonStrict(data, name); err == nil {
			return file.QualifiedModule()
		}
	}
	return ""
}
