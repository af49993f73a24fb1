// Package releasetest has what tests of publishing start from: a small module, and stand-ins for the function's binary.
package releasetest

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"maps"
	"path/filepath"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/testtree"
)

// ELF writes the headers of a 64-bit Linux program, with segments of the given types, and returns its path.
func ELF(t testing.TB, machine elf.Machine, segments ...elf.ProgType) string {
	t.Helper()
	const headerSize, segmentSize = 64, 56
	header := elf.Header64{
		Type: uint16(elf.ET_EXEC), Machine: uint16(machine), Version: uint32(elf.EV_CURRENT),
		Ehsize: headerSize, Phoff: headerSize, Phentsize: segmentSize, Phnum: uint16(len(segments)),
	}
	copy(header.Ident[:], append([]byte(elf.ELFMAG), byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)))
	parts := []any{header}
	for _, kind := range segments {
		parts = append(parts, elf.Prog64{Type: uint32(kind)})
	}
	var data bytes.Buffer
	for _, part := range parts {
		if err := binary.Write(&data, binary.LittleEndian, part); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(Write(t, Files{"program": data.String()}), "program")
}

// Files maps slash-separated paths to their text.
type Files map[string]string

// With returns a copy with more files, or other text in some.
func (f Files) With(more Files) Files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// Write writes the files into a new folder.
func Write(t testing.TB, files Files) string {
	t.Helper()
	return testtree.New(t, files)
}

// ModuleFile returns a cue.mod/module.cue. dependencies holds pairs of a path and a version.
func ModuleFile(path, source string, dependencies ...string) string {
	text := "module: \"" + path + "\"\nlanguage: {\n\tversion: \"v0.16.0\"\n}\nsource: {\n\tkind: \"" + source + "\"\n}\n"
	for i := 0; i < len(dependencies); i += 2 {
		text += "deps: \"" + dependencies[i] + "\": {\n\tv: \"" + dependencies[i+1] + "\"\n}\n"
	}
	return text
}

// Greeter is the module example.com/greeter@v0, which passes every check and composes one ConfigMap.
var Greeter = Files{
	"cue.mod/module.cue": ModuleFile("example.com/greeter@v0", "self"),
	"api.cue": `package greeter

#API: {
	group:   "example.com"
	version: "v1alpha1"
	kind:    "Greeter"
	plural:  "greeters"
	scope:   "Namespaced"
}

#Spec: {
	times: *1 | int & >=1 & <=10
}
`,
	"greeting.cue": "package greeter\n\n_greeting: \"hello\"\n",
	"transform.cue": `package greeter

out: {
	input: {
		spec: #Spec
		metadata: {name: string, ...}
		environment: {...}
	}
	resources: config: {
		ready: "Ready"
		object: {
			apiVersion: "v1"
			kind:       "ConfigMap"
			metadata: name: input.metadata.name
			data: greeting: "\(_greeting) x\(input.spec.times)"
		}
	}
}
`,
	"tests/basic.txtar": `-- xr.yaml --
apiVersion: example.com/v1alpha1
kind: Greeter
metadata: {name: demo, namespace: default}
spec: {times: 2}
-- want.cue --
resources: config: object: data: greeting: =~" x2$"
`,
}

// Words is the library example.com/words@v0.
var Words = Files{
	"cue.mod/module.cue": ModuleFile("example.com/words@v0", "self"),
	"words.cue":          "package words\n\nGreeting: \"ahoy\"\n",
}

// WordyGreeter is Greeter with its greeting taken from Words at v0.1.0.
var WordyGreeter = Greeter.With(Files{
	"cue.mod/module.cue": ModuleFile("example.com/greeter@v0", "self", "example.com/words@v0", "v0.1.0"),
	"greeting.cue":       "package greeter\n\nimport \"example.com/words@v0\"\n\n_greeting: words.Greeting\n",
})
