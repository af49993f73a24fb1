package modpack

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"cuelang.org/go/cue/parser"

	"github.com/cuegate/cuegate/internal/cue/loaded"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/git"
)

// toolingNames are the files and folders of editors, CI and other tools. No user of a module looks for them.
var toolingNames = []string{".*", "node_modules", "__pycache__", "*~", "#*#", "*.{swp,orig,rej,bak,iml,code-workspace}", "Thumbs.db"}

func isTooling(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part != "." && part != config.FileName && matches(toolingNames, part)
	})
}

// choose drops the files that git ignores, and those of other tools that the module does not embed.
// A glob in allow brings back a tool's file, but an ignored one only if CUE can read it.
func (f *Folder) choose(ctx context.Context, files []file, allow []string) ([]file, error) {
	embedded := embeddedBy(files)
	files = slices.DeleteFunc(files, func(each file) bool {
		return isTooling(each.name) && !embedded[each.onDisk] && !matches(allow, each.name)
	})
	paths := make([]string, len(files))
	for i, each := range files {
		paths[i] = each.onDisk
	}
	ignored, err := git.Ignored(ctx, paths)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which files git ignores: %w", err)
	}
	// A module that is ignored as a whole was generated, and git says nothing of its parts.
	_, generated := ignored[f.path(moduleFile)]
	return slices.DeleteFunc(files, func(each file) bool {
		if _, isIgnored := ignored[each.onDisk]; !isIgnored {
			return false
		}
		readByCUE := path.Ext(each.name) == ".cue" || embedded[each.onDisk]
		if generated {
			return !readByCUE && path.Ext(each.name) != ".txtar"
		}
		return !readByCUE || !matches(allow, each.name)
	}), nil
}

// embeddedBy returns the files on disk that the module's CUE files embed.
func embeddedBy(files []file) map[string]bool {
	embedded := map[string]bool{}
	for _, each := range files {
		if path.Ext(each.name) != ".cue" || isTooling(each.name) {
			continue
		}
		// A link is never packed, so it is not read either. A file that does not parse fails the check.
		info, err := os.Lstat(each.onDisk)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		data, err := source.ReadBytes(each.onDisk)
		if err != nil || !bytes.Contains(data, []byte("@embed")) {
			continue
		}
		syntax, err := parser.ParseFile(each.onDisk, data)
		if err != nil {
			continue
		}
		for _, path := range loaded.Embedded(syntax) {
			embedded[path] = true
		}
	}
	return embedded
}

// LeftOut returns those of the names that packing this folder leaves out on purpose, whether it has such files or not.
func (f *Folder) LeftOut(ctx context.Context, names []string) ([]string, error) {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = f.path(name)
	}
	ignored, err := git.Ignored(ctx, paths)
	if err != nil {
		return nil, err
	}
	var leftOut []string
	for _, name := range names {
		_, isIgnored := ignored[f.path(name)]
		// A CUE file counts wherever it was published, since it changes what the module renders.
		if isTooling(name) || isIgnored && path.Ext(name) != ".cue" {
			leftOut = append(leftOut, name)
		}
	}
	return leftOut, nil
}
