package e2e

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/cuegate/cuegate/internal/data/source"
)

// TestInstall builds cuegate as a stranger would, from a clone and as a tagged version, and runs it elsewhere.
func TestInstall(t *testing.T) {
	run := func(dir string, env []string, program string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s %q: %v\n%s", program, args, err, out)
		}
		return string(out)
	}
	origin, clone := hookSource(t), t.TempDir()
	run(clone, nil, "git", "clone", "--quiet", "file://"+origin.Dir, ".")
	expectText(t, "go run in a clone", run(clone, nil, "go", "run", "./cmd/cuegate", "check", "examples", "--search", "none"), "PASS ")

	// The module cache is the user's, so that nothing else is built again. The version is ours alone.
	tagged := module.Version{Path: "github.com/cuegate/cuegate", Version: "v0.0.1-test.g" + origin.Git("rev-parse", "--short", "HEAD")}
	cache := goEnv(t, "GOMODCACHE")
	t.Cleanup(func() { forgetVersion(cache, tagged) })
	bin, empty := t.TempDir(), t.TempDir()
	proxies := "GOPROXY=file://" + fileProxy(t, tagged, clone) + ",file://" + filepath.Join(cache, "cache", "download")
	run(empty, []string{proxies, "GOSUMDB=off", "GOBIN=" + bin}, "go", "install", tagged.Path+"/cmd/...@"+tagged.Version)

	cuegate := filepath.Join(bin, "cuegate")
	expectText(t, "the version", run(empty, nil, cuegate, "--version"), tagged.Version)
	expectText(t, "the function's version", run(empty, nil, cuegate+"-function", "--version"), tagged.Version)
	run(empty, nil, cuegate, "init")
	expectText(t, "the check", run(empty, nil, cuegate, "check"), "PASS no findings")
}

// fileProxy returns a Go module proxy that has dir as the one version.
func fileProxy(t *testing.T, version module.Version, dir string) string {
	var archive bytes.Buffer
	if err := zip.CreateFromDir(&archive, version, dir); err != nil {
		t.Fatal(err)
	}
	goMod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		t.Fatal(err)
	}
	proxy := t.TempDir()
	for name, data := range map[string][]byte{
		"list": []byte(version.Version + "\n"), version.Version + ".info": []byte(`{"Version": "` + version.Version + `"}`),
		version.Version + ".mod": goMod, version.Version + ".zip": archive.Bytes(),
	} {
		if err := source.WriteFile(filepath.Join(proxy, version.Path, "@v", name), data); err != nil {
			t.Fatal(err)
		}
	}
	return proxy
}

// forgetVersion takes a version out of the module cache, whose folders are read-only.
func forgetVersion(cache string, version module.Version) {
	unpacked := filepath.Join(cache, version.String())
	_ = filepath.WalkDir(unpacked, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, 0o700) })
	downloads, _ := filepath.Glob(filepath.Join(cache, "cache", "download", version.Path, "@v", version.Version+".*"))
	for _, path := range append(downloads, unpacked) {
		_ = os.RemoveAll(path)
	}
}
