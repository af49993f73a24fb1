package cli

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint"
)

// mustHaveExisted is mustExist, but leaves a folder to the base, which knows whether it was deleted.
func mustHaveExisted(options lint.Options) error {
	return mustExist(slices.DeleteFunc(slices.Clone(options.Paths), func(path string) bool { return options.Base != "" && filepath.Ext(path) == "" }))
}

// mustExist keeps a misspelt path from passing as a file that belongs to no module.
func mustExist(paths []string) error {
	for _, path := range paths {
		if !source.Exists(path) {
			return fmt.Errorf("%s does not exist", path)
		}
	}
	return nil
}

func firstArg(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// shortPath makes a file relative to the current folder, where it lies below it.
func shortPath(file string) string {
	if here, err := discover.Abs("."); err == nil && source.Within(file, here) {
		file, _ = filepath.Rel(here, file)
	}
	return filepath.ToSlash(file)
}

func shortPlace(at source.Place) source.Place {
	at.File = shortPath(at.File)
	return at
}
