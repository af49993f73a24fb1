package library

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/load"
	"cuelang.org/go/mod/module"
	"cuelang.org/go/mod/modzip"
	"github.com/google/go-cmp/cmp"

	"github.com/cuegate/cuegate/internal/data/source"
)

const sample = "ready/ready.cue"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func states(t *testing.T, dir string) map[string]State {
	t.Helper()
	differences, err := Compare(dir)
	must(t, err)
	byName := map[string]State{}
	for _, d := range differences {
		byName[d.Name] = d.State
	}
	return byName
}

func TestCompareAndUpdate(t *testing.T) {
	ours, older := files()[sample], stamp([]byte("package ready\n"))
	crlf := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }
	_, unstamped, _ := bytes.Cut(ours, []byte("\n\n"))
	for name, c := range map[string]struct {
		file string
		text []byte // nil removes the file
		want map[string]State
	}{
		"CRLF checkout":     {sample, crlf(ours), map[string]State{}},
		"byte order mark":   {sample, append([]byte("\ufeff"), ours...), map[string]State{}},
		"not a CUE file":    {".DS_Store", []byte("x"), map[string]State{}},
		"removed":           {sample, nil, map[string]State{sample: Missing}},
		"older":             {sample, older, map[string]State{sample: Stale}},
		"older, CRLF":       {sample, crlf(older), map[string]State{sample: Stale}},
		"retired file":      {"ready/old.cue", older, map[string]State{"ready/old.cue": Obsolete}},
		"edited":            {sample, append(bytes.Clone(ours), "x: 1\n"...), map[string]State{sample: Edited}},
		"older and edited":  {sample, append(bytes.Clone(older), "x: 1\n"...), map[string]State{sample: Edited}},
		"stamp taken off":   {sample, unstamped, map[string]State{sample: Edited}},
		"emptied":           {sample, []byte{}, map[string]State{sample: Edited}},
		"author's own file": {"ready/mine.cue", []byte("package ready\n"), map[string]State{"ready/mine.cue": Edited}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			_, err := Install(dir, false)
			must(t, err)
			if file := filepath.Join(dir, Folder, c.file); c.text == nil {
				must(t, os.Remove(file))
			} else {
				must(t, source.WriteFile(file, c.text))
			}
			if diff := cmp.Diff(c.want, states(t, dir)); diff != "" {
				t.Fatal(diff)
			}

			_, err = Install(dir, false)
			if c.want[c.file] == Edited {
				if _, refused := errors.AsType[*EditedError](err); !refused {
					t.Fatalf("an update over an edit returned %v", err)
				}
				if diff := cmp.Diff(c.want, states(t, dir)); diff != "" {
					t.Fatalf("a refused update changed the copy: %s", diff)
				}
				_, err = Install(dir, true)
			}
			must(t, err)
			if left := states(t, dir); len(left) > 0 {
				t.Errorf("after the update: %v", left)
			}
		})
	}
}

func TestCopyIsFormatted(t *testing.T) {
	for name, text := range files() {
		formatted, err := format.Source(text)
		must(t, err)
		if diff := cmp.Diff(string(text), string(formatted)); diff != "" {
			t.Errorf("`cue fmt` would edit %s: %s", name, diff)
		}
	}
}

// CUE's packer has a dormant check against cue.mod/pkg. If an upgrade wakes it, this fails.
func TestCopyTravelsInTheModuleArchive(t *testing.T) {
	t.Setenv("CUE_REGISTRY", "none")
	for _, language := range []string{"v0.16.0", "v0.17.0"} {
		dir, scratch := t.TempDir(), t.TempDir()
		must(t, source.WriteFile(filepath.Join(dir, "cue.mod/module.cue"),
			[]byte(`module: "example.com/m@v0", language: version: "`+language+`", source: kind: "self"`)))
		must(t, source.WriteFile(filepath.Join(dir, "m.cue"), []byte(`package m
			import ("cuegate.dev/contract", "cuegate.dev/ready", "cuegate.dev/traits")
			_web: traits.#Workload & {input: out.input, image: "a"}
			out: contract.#Transform & ready.#Observe`)))
		_, err := Install(dir, false)
		must(t, err)

		version := module.MustNewVersion("example.com/m@v0", "v0.1.0")
		archive, unpacked := filepath.Join(scratch, "m.zip"), filepath.Join(scratch, "m")
		var packed bytes.Buffer
		must(t, modzip.CreateFromDir(&packed, version, dir))
		must(t, os.WriteFile(archive, packed.Bytes(), 0o600))
		must(t, modzip.Unzip(unpacked, version, archive))

		instance := load.Instances(nil, &load.Config{Dir: unpacked})[0]
		must(t, cuecontext.New().BuildInstance(instance).Validate())
	}
}
