package functionimage

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Binary is the function's program for one architecture.
type Binary struct {
	Architecture string
	data         []byte
}

var architectures = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}

const buildRemedy = "build it with CGO_ENABLED=0 GOOS=linux go build ./cmd/cuegate-function"

// Read reads static Linux binaries, one for each architecture, and sorts them by it.
func Read(paths ...string) ([]Binary, error) {
	var binaries []Binary
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		architecture, err := inspect(data)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be the function's binary: %w", path, err)
		}
		if i := slices.IndexFunc(binaries, func(b Binary) bool { return b.Architecture == architecture }); i >= 0 {
			return nil, fmt.Errorf("%s and %s are both for %s: give one binary for each architecture", paths[i], path, architecture)
		}
		binaries = append(binaries, Binary{Architecture: architecture, data: data})
	}
	slices.SortFunc(binaries, func(a, b Binary) int { return strings.Compare(a.Architecture, b.Architecture) })
	return binaries, nil
}

func inspect(data []byte) (architecture string, err error) {
	file, err := elf.NewFile(bytes.NewReader(data))
	switch {
	case err != nil, file.OSABI != elf.ELFOSABI_NONE && file.OSABI != elf.ELFOSABI_LINUX, file.Type != elf.ET_EXEC && file.Type != elf.ET_DYN:
		return "", fmt.Errorf("it is not a Linux program; %s", buildRemedy)
	case slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }):
		return "", fmt.Errorf("it is linked dynamically, and the image has no C library; %s", buildRemedy)
	case architectures[file.Machine] == "":
		return "", fmt.Errorf("it is for %s, and the image can hold amd64 and arm64", file.Machine)
	}
	if info, err := buildinfo.Read(bytes.NewReader(data)); err == nil && strings.HasSuffix(info.Path, "/cmd/cuegate") {
		return "", fmt.Errorf("it is cuegate itself, which does not serve without arguments; give %s", program)
	}
	return architectures[file.Machine], nil
}

// Beside returns the paths of the function's binaries in a folder: cuegate-function-linux-ARCH, or else cuegate-function.
func Beside(dir string) ([]string, error) {
	for _, names := range [][]string{{program + "-linux-amd64", program + "-linux-arm64"}, {program}} {
		var paths []string
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
		if len(paths) > 0 {
			return paths, nil
		}
	}
	return nil, fmt.Errorf("found no %s-linux-ARCH or %s in %s: put the release's binaries there, name them with --function-binary, or use a published function with --function-ref", program, program, dir)
}
