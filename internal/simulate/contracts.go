package simulate

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Contracts are the component contracts that bear on a module.
type Contracts struct {
	// Requires is the module's #Requires, whose objects and CRDs someone else provides.
	Requires *imagecontract.Contract
	// File is the contract beside the module. It is nil where there is none, or FileErr is set.
	File    *imagecontract.Contract
	FileErr error
	// Images has an answer for each image that a fixture renders and contracts.images matches.
	Images map[string]ImageContract

	// fileIsUsed is set where some fixture renders a container that File speaks of.
	fileIsUsed bool
}

// ImageContract is a registry's answer. Both fields are nil for an image with no contract.
type ImageContract struct {
	Contract *imagecontract.Contract
	Err      error
}

type lazyContracts struct {
	once  sync.Once
	value *Contracts
}

// parallelImages bounds the questions that one module has open at once.
const parallelImages = 8

// Contracts reads the module's own contracts, and asks for those of its fixtures' images.
// An image that only a generated input gives is never asked about: anyone could own that name.
func (m *Module) Contracts() *Contracts {
	m.contracts.once.Do(func() {
		c := &Contracts{Images: map[string]ImageContract{}, Requires: &imagecontract.Contract{
			Requires: m.Renderer.Declarations().Requires, Source: "#Requires",
			Place: func(at fieldpath.Path) source.Place { return m.Renderer.Place(renderer.PartRequires, at) },
		}}
		m.contracts.value = c
		c.File, c.FileErr = imagecontract.Beside(m.Dir)
		if c.File == nil && len(m.Config.Contracts.Images) == 0 {
			return
		}
		var images []string
		for _, r := range m.Renders() {
			containers := r.Containers()
			c.fileIsUsed = c.fileIsUsed || c.File != nil && len(subjects(c.File, containers)) > 0
			for _, container := range containers {
				images = append(images, container.Text("image"))
			}
		}
		slices.Sort(images)
		images = slices.DeleteFunc(slices.Compact(images), func(image string) bool { return !imagecontract.Listed(m.Config.Contracts.Images, image) })
		answers := make([]ImageContract, len(images))
		var group errgroup.Group
		group.SetLimit(parallelImages)
		for i, image := range images {
			group.Go(func() error { answers[i] = m.Run.imageContract(image); return nil })
		}
		_ = group.Wait() // nothing above fails
		for i, image := range images {
			c.Images[image] = answers[i]
		}
	})
	return m.contracts.value
}

// NoImageError is an image that the kubelet could not pull: its name is invalid, or its registry lacks it.
type NoImageError struct{ error }

func (r *Run) imageContract(image string) ImageContract {
	return r.images.Get(image, func() (answer ImageContract) {
		full, err := imagecontract.Canonical(image)
		if err != nil {
			return ImageContract{Err: NoImageError{fmt.Errorf("%q is not the name of an image: %w", image, err)}}
		}
		ref, err := r.OCI.Reference(full)
		if err != nil {
			return ImageContract{Err: NoImageError{err}}
		}
		pull := imagecontract.Cached
		if _, isTag := ref.(name.Tag); isTag && r.Options.Refresh && !r.Options.Offline {
			pull = imagecontract.Pull
		}
		data, err := pull(r.Ctx, r.OCI, ref)
		if errors.Is(err, oci.ErrAbsent) {
			return ImageContract{Err: NoImageError{err}}
		} else if err != nil {
			return ImageContract{Err: err}
		}
		answer.Contract, answer.Err = imagecontract.Attached(image, data)
		return answer
	})
}

// InTree reports whether a module of the tree defines a kind.
func (m *Module) InTree(kind schema.GroupKind) bool { return m.Run.composite(kind) != nil }

// Use is a contract that holds in a render.
type Use struct {
	*imagecontract.Contract
	// By holds the containers that have the contract's needs. It is empty for the file beside a
	// module that never renders one, as when a Helm release runs the image.
	By []Container
}

// Uses lists the contracts that hold in the render, #Requires aside.
func (r *Render) Uses() []Use {
	contracts := r.Module.Contracts()
	if r.Result == nil || contracts.File == nil && len(contracts.Images) == 0 {
		return nil
	}
	var uses []Use
	containers := r.Containers()
	if contracts.File != nil {
		if by := subjects(contracts.File, containers); len(by) > 0 || !contracts.fileIsUsed && !r.Generated && len(r.Objects()) > 0 {
			uses = append(uses, Use{Contract: contracts.File, By: by})
		}
	}
	index := map[*imagecontract.Contract]int{}
	for _, container := range containers {
		c := contracts.Images[container.Text("image")].Contract
		if c == nil {
			continue
		}
		if _, seen := index[c]; !seen {
			index[c] = len(uses)
			uses = append(uses, Use{Contract: c})
		}
		uses[index[c]].By = append(uses[index[c]].By, container)
	}
	return uses
}

// subjects returns the containers that a file's entries select or, if it has no entries, all.
func subjects(c *imagecontract.Contract, containers []Container) []Container {
	if !slices.ContainsFunc(c.Containers, func(entry contract.RequiredContainer) bool { return !c.Ignores(entry) }) {
		return containers
	}
	return slices.DeleteFunc(slices.Clone(containers), func(container Container) bool {
		return !slices.ContainsFunc(c.Containers, func(entry contract.RequiredContainer) bool { return c.Selects(entry, container.Field) })
	})
}
