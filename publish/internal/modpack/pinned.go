package modpack

import (
	"context"
	"fmt"

	"cuelang.org/go/mod/modfile"
	"cuelang.org/go/mod/module"

	"github.com/cuegate/cuegate/internal/registry/modules"
)

// Pinned serves CUE's loader these modules and no others, as the function in a cluster does.
type Pinned []*modules.Module

func (p Pinned) find(version module.Version) (*modules.Module, error) {
	for _, m := range p {
		if m.Version.Equal(version) {
			return m, nil
		}
	}
	return nil, fmt.Errorf("%s is needed, but %s does not list it", version, moduleFile)
}

// ModFile implements modconfig.Registry.
func (p Pinned) ModFile(_ context.Context, version module.Version) (*modfile.File, error) {
	m, err := p.find(version)
	if err != nil {
		return nil, err
	}
	return m.File, nil
}

// Fetch implements modconfig.Registry.
func (p Pinned) Fetch(_ context.Context, version module.Version) (module.SourceLoc, error) {
	m, err := p.find(version)
	if err != nil {
		return module.SourceLoc{}, err
	}
	return module.SourceLoc{FS: module.OSDirFS(m.Dir), Dir: "."}, nil
}

// ModuleVersions implements modconfig.Registry. Loading never asks for it.
func (Pinned) ModuleVersions(context.Context, string) ([]string, error) { return nil, nil }
