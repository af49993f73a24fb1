package modpack

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/load"
	"cuelang.org/go/mod/modconfig"
	"cuelang.org/go/mod/modfile"
	"cuelang.org/go/mod/module"
	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/internal/cue/loaded"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/registry/modules"
)

// cutout is the module that is made for an API below the root of a larger one. The API is its root package,
// and the packages that it imports lie in loaded.SharedFolder. No file's text changes, and a function
// serves it like any other module.
type cutout struct {
	module *modfile.File
	// files maps the name of each file that CUE loads to where it is on disk.
	files map[string]string
}

// PathOf returns the module path, with no major version, under which the API in a folder is published.
func PathOf(dir string) (string, error) {
	root := discover.ModuleRoot(dir)
	own, _, _ := strings.Cut(discover.ModulePath(dir), "@")
	if dir == root {
		return own, nil
	}
	settings, err := config.Find(dir)
	if err != nil {
		return "", err
	}
	// A setting further up would give several APIs one path.
	if settings.Publish.Module != "" && filepath.Dir(settings.File) == dir {
		return settings.Publish.Module, nil
	}
	return path.Join(own, below(root, dir)), nil
}

// below returns the slash-separated path from a folder to something in it.
func below(dir, target string) string {
	rel, _ := filepath.Rel(dir, target) // both are absolute
	return filepath.ToSlash(rel)
}

func (f *Folder) sharedVersion(version string) (module.Version, error) {
	modulePath, err := PathOf(f.Dir)
	if err != nil {
		return module.Version{}, err
	}
	modulePath += "@" + semver.Major(version)
	if err := module.CheckPath(modulePath); err != nil {
		return module.Version{}, f.fault(".", "%v; rename the folder, or set publish.module in a %s in it", err, config.FileName)
	}
	return module.NewVersion(modulePath, version)
}

// cutOut loads the API to learn which files and dependencies it needs.
func (f *Folder) cutOut(registry modconfig.Registry) (*cutout, error) {
	api := load.Instances([]string{"."}, &load.Config{Dir: f.Dir, Registry: registry})[0]
	if api.Err != nil {
		return nil, fmt.Errorf("cannot load %s: %w", f.Dir, api.Err)
	}
	c := &cutout{files: map[string]string{}, module: &modfile.File{
		Module: f.Version.Path(), Language: f.file.Language, Source: cmp.Or(f.file.Source, &modfile.Source{Kind: "self"}), Deps: map[string]*modfile.Dep{},
	}}
	loaded.MarkOrigin(c.module, f.file.ModuleRootPath())
	for _, instance := range withImports(api) {
		if instance.ModuleVersion.Version() != "" {
			dependency := instance.ModuleVersion.Path()
			c.module.Deps[dependency] = f.file.Deps[dependency]
			if c.module.Deps[dependency] == nil {
				return nil, f.fault(moduleFile, "the module is not tidy: it does not list %s%s", instance.ModuleVersion, tidyRemedy)
			}
			continue
		}
		folder := "."
		if instance != api {
			folder = path.Join(loaded.SharedFolder(c.module), below(f.root, instance.Dir))
		}
		if err := c.addPackage(instance, f.root, folder); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// addPackage puts a package's files into one folder. CUE would not find those that it takes from the folders above,
// so they move down, under names that keep them first. What is in cue.mod stays where it is.
func (c *cutout) addPackage(instance *build.Instance, root, folder string) error {
	for _, file := range instance.Files {
		dir, name := filepath.Split(file.Filename)
		dir = filepath.Clean(dir)
		to := folder
		switch {
		case source.Within(dir, filepath.Join(root, "cue.mod")):
			to = below(root, dir)
		case dir != instance.Dir:
			name = fmt.Sprintf("%d-%s", strings.Count(below(root, file.Filename), "/"), name)
		}
		if err := c.add(path.Join(to, name), file.Filename); err != nil {
			return err
		}
		for _, embedded := range loaded.Embedded(file) {
			if err := c.add(path.Join(to, below(dir, embedded)), embedded); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *cutout) add(name, onDisk string) error {
	if other := c.files[name]; other != "" && other != onDisk {
		return source.Errorf(source.Place{File: onDisk}, "this file and %s would both be published as %s: rename one", other, name)
	}
	c.files[name] = onDisk
	return nil
}

// withCutout replaces the CUE files among those of the API's folder with the files that the API loads.
func (f *Folder) withCutout(own []file) ([]file, error) {
	declaration, err := modfile.Format(f.cutout.module)
	if err == nil {
		f.cutout.module, err = modfile.Parse(declaration, moduleFile)
	}
	if err != nil {
		return nil, f.fault(moduleFile, "%v", err)
	}
	files := []file{{name: moduleFile, onDisk: f.path(moduleFile), generated: declaration}}
	for _, name := range slices.Sorted(maps.Keys(f.cutout.files)) {
		files = append(files, file{name: name, onDisk: f.cutout.files[name]})
	}
	for _, each := range own {
		if path.Ext(each.name) != ".cue" && f.cutout.files[each.name] == "" {
			files = append(files, each)
		}
	}
	return files, nil
}

// checkCutout refuses a packed module that is not built from exactly the files that the API was checked with.
func (f *Folder) checkCutout(packed *modules.Module, dependencies Pinned) error {
	for _, name := range slices.Sorted(maps.Keys(f.cutout.files)) {
		if !source.Exists(filepath.Join(packed.Dir, filepath.FromSlash(name))) {
			return f.fault(name, notPacked)
		}
	}
	api := load.Instances([]string{"."}, &load.Config{Dir: packed.Dir, Registry: dependencies})[0]
	if api.Err != nil {
		return f.fault(".", "the API does not load as a module of its own: %v", api.Err)
	}
	for _, file := range loaded.Files(api, packed.Dir) {
		if name := below(packed.Dir, file); f.cutout.files[name] == "" {
			return f.fault(name, "in the published module, an @embed glob of a folder above would match this file too: rename it")
		}
	}
	return nil
}
