package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

// dependent writes a module that takes its object's schema from example.org/kube.
func dependent(t *testing.T, version, field string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"cue.mod/module.cue": fmt.Sprintf("module: \"example.com/app@v0\"\nlanguage: version: \"v0.16.0\"\ndeps: \"example.org/kube@v0\": v: %q\n", version),
		"app.cue": `package app

import "example.org/kube@v0"

#API: {group: "example.com", version: "v1", kind: "App", plural: "apps"}
#Spec: {}
out: input: spec: #Spec
out: resources: a: ready: "Ready"
out: resources: a: object: kube.#ConfigMap & {
	` + field + `
}
`,
		"tests/a.txtar": "-- xr.yaml --\nspec: {}\n-- want.cue --\nresources: a: object: kind: \"ConfigMap\"\n",
	} {
		if err := source.WriteFile(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestDependenciesFromAPrivateRegistry(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{User: "ci", Password: "swordfish", Tokens: true})
	registry.PushFiles(t, map[string]string{
		"cue.mod/module.cue": "module: \"example.org/kube@v0\"\nlanguage: version: \"v0.16.0\"\n",
		"kube.cue":           "package kube\n#ConfigMap: {apiVersion: \"v1\", kind: \"ConfigMap\", immutable!: bool}\n",
	}, "v0.1.0")
	anonymous := []string{"CUE_REGISTRY=" + registry.CUERegistry(), "CUE_CACHE_DIR=" + registrytest.CacheDir(t)}
	loggedIn := append(anonymous[:2:2], "DOCKER_CONFIG="+registry.DockerConfig(t))
	sound := dependent(t, "v0.1.0", "immutable: true")
	expect := func(what, dir string, env []string, code int, text string, flags ...string) {
		t.Helper()
		got := cuegate(t, dir, env, append([]string{"check", "--search", "none"}, flags...)...)
		if output := got.stdout + got.stderr; got.code != code || !strings.Contains(output, text) || strings.Contains(output, "swordfish") {
			t.Errorf("%s: exit %d, want %d and %q in:\n%s", what, got.code, code, text, output)
		}
	}
	expect("no login", sound, anonymous, 2, "credentials")
	expect("offline and not cached", sound, loggedIn, 2, "offline", "--offline")
	expect("logged in", sound, loggedIn, 0, "PASS")
	expect("unpublished version", dependent(t, "v0.2.0", "immutable: true"), loggedIn, 1, "app.cue:3:")
	registry.Close()
	expect("cached", sound, anonymous, 0, "PASS")
	expect("wrong type", dependent(t, "v0.1.0", `immutable: "yes"`), anonymous, 1, "app.cue:10:")
	expect("missing field", dependent(t, "v0.1.0", `kind: "ConfigMap"`), anonymous, 1, "app.cue:9:")
	expect("registry down", dependent(t, "v0.3.0", "immutable: true"), loggedIn, 2, "check the network")
}
