package modules_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"cuelang.org/go/mod/modcache"
	"cuelang.org/go/mod/module"

	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

func TestADamagedDependencyIsFetchedAgain(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	registry.PushFiles(t, lib("7"), "v0.1.0")
	version := module.MustParseVersion("example.com/lib@v0.1.0")
	const folder, download = "mod/extract/example.com/lib@v0.1.0", "mod/download/example.com/lib/@v/v0.1.0"
	for title, damage := range map[string]map[string]string{
		"changed file": {folder + "/lib.cue": "package lib\nvalue: 8", folder + "/cue.mod/module.cue": libModule},
		"missing file": {folder + "/cue.mod/module.cue": libModule},
		"archive":      {download + ".zip": "PK"},
		"module file":  {download + ".mod": ""},
	} {
		t.Run(title, func(t *testing.T) {
			cache := registrytest.CacheDir(t)
			fetch := func() string {
				dependencies := modules.Registry(options(registry, cache))
				must(dependencies.ModFile(t.Context(), version))
				location := must(dependencies.Fetch(t.Context(), version))
				return string(must(fs.ReadFile(location.FS, "lib.cue")))
			}
			want := fetch()
			if err := modcache.RemoveAll(filepath.Join(cache, folder)); err != nil {
				t.Fatal(err)
			}
			testtree.Write(t, cache, damage)
			if got := fetch(); got != want {
				t.Errorf("got %q", got)
			}
			asked := len(registry.Requests())
			if fetch(); len(registry.Requests()) > asked {
				t.Error("an intact copy was fetched again")
			}
		})
	}
}

func TestAMissingLoginIsNotAMissingModule(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{Service: registrytest.GHCR, User: "ci", Password: "secret"})
	registry.PushFiles(t, lib("7"), "v0.1.0")
	_, err := modules.Registry(options(registry, t.TempDir())).ModFile(t.Context(), module.MustParseVersion("example.com/lib@v0.1.0"))
	if !errors.Is(err, oci.ErrDenied) {
		t.Errorf("got %v", err)
	}
}
