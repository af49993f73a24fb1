package artifact

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/cue/loaded"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/publish"
	"github.com/cuegate/cuegate/publish/internal/modpack"
)

type builtModule struct {
	root         *modules.Module
	dependencies modpack.Pinned
	artifact     *artifact
	record       publish.Module
}

func (p *Publisher) buildModule(ctx context.Context, request Request, scratch string) (*builtModule, error) {
	m := &builtModule{}
	var err error
	if request.Folder == nil {
		m.root, err = request.Layout.Published(ctx)
	} else {
		m.root, err = request.Folder.Pack(ctx, scratch, modpack.Options{
			Annotations: request.moduleAnnotations(), Allow: request.AllowFiles, Registry: modules.Registry(modules.Options{Client: p.Client}),
		})
	}
	if err != nil {
		return nil, err
	}
	if request.Folder == nil && loaded.SharedFolder(m.root.File) != "" {
		return nil, Refuse("%s shares a CUE module, and only its repository shows which APIs it nests: publish it from there, with --tag", m.root.Version)
	}
	if err := p.pinDependencies(ctx, m); err != nil {
		return nil, err
	}
	m.artifact = &artifact{role: "module", ref: request.Layout.Module, digest: m.root.Digest, remedy: newVersion}
	if request.Folder != nil {
		if err := request.Folder.CheckWhole(m.root, m.dependencies); err != nil {
			return nil, err
		}
		if err := p.listFiles(m.root); err != nil {
			return nil, err
		}
		if err := p.settleModule(ctx, request, m); err != nil {
			return nil, err
		}
	}
	m.record.Name = m.root.Version.String()
	m.record.Artifact = m.artifact.recorded()
	return m, nil
}

// pinDependencies asks CUE_REGISTRY what each dependency is now. CUE's own cache knows no digests.
func (p *Publisher) pinDependencies(ctx context.Context, m *builtModule) error {
	fetcher := modules.New(modules.Options{Client: p.Client})
	var err error
	if m.dependencies, err = fetcher.Modules(ctx, m.root.File.DepVersions()); err != nil {
		return fmt.Errorf("cannot pin a dependency: %w", err)
	}
	m.record.Dependencies = make([]publish.Dependency, len(m.dependencies))
	for i, dependency := range m.dependencies {
		tag, err := fetcher.Locate(dependency.Version)
		if err != nil {
			return err
		}
		m.record.Dependencies[i] = publish.Dependency{
			Name: dependency.Version.String(), Artifact: publish.Artifact{Ref: tag.Name(), Digest: dependency.Digest.String()},
		}
	}
	return nil
}

// settleModule decides between the packed module and one that is published under its version. The published
// one stands if it has the same files, though it came from another commit or was packed by another tool.
func (p *Publisher) settleModule(ctx context.Context, request Request, m *builtModule) error {
	var published *modules.Module
	found, err := p.ask(func() (err error) {
		published, err = request.Layout.Published(ctx)
		return err
	})
	switch {
	case err != nil:
		return err
	case !found && request.KeepModule && !p.blind:
		return Refuse("module %s is not published at %s: pass --publish-module", m.root.Version, m.artifact.ref)
	case !found:
		m.artifact.content, err = modpack.Image(m.root)
		return err
	}
	if err := p.compareModules(ctx, request.Folder, published, m); err != nil {
		return err
	}
	m.root = published
	m.artifact.digest = published.Digest
	return nil
}

// compareModules refuses a packed module that differs from the published one. Other tools, and earlier versions of
// cuegate, also packed the files that are now left out, so those do not count.
func (p *Publisher) compareModules(ctx context.Context, folder *modpack.Folder, published *modules.Module, m *builtModule) error {
	before, beforeErr := modpack.Digests(published)
	after, afterErr := modpack.Digests(m.root)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return err
	}
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, ok := after[name]; !ok {
			missing = append(missing, name)
		}
	}
	leftOut, err := folder.LeftOut(ctx, missing)
	if err != nil {
		return err
	}
	for _, name := range leftOut {
		delete(before, name)
	}
	if differing := differences(before, after); len(differing) > 0 {
		return m.artifact.conflict(differing)
	}
	if len(leftOut) > 0 {
		p.Progress("warning: %s was published with files that are now left out: %s; whoever can pull it can read them, so rotate any secret that they hold",
			m.artifact.ref, modpack.Listing(leftOut))
	}
	return nil
}

// listFiles shows, in a dry run, what the module would hold.
func (p *Publisher) listFiles(m *modules.Module) error {
	if !p.DryRun {
		return nil
	}
	digests, err := modpack.Digests(m)
	if err != nil {
		return err
	}
	p.Progress("the module holds %d files:", len(digests))
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		p.Progress("  %s", name)
	}
	return nil
}
