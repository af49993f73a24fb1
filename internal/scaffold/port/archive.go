package port

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/simulate/fixture"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
)

// sections collects the sections of a fixture, and the first error.
type sections struct {
	files []txtar.File
	err   error
}

func (s *sections) add(name string, objects ...renderer.Object) {
	var documents [][]byte
	for _, object := range objects {
		text, err := yaml.Marshal(object)
		if err != nil {
			s.err = err
		}
		documents = append(documents, text)
	}
	s.files = append(s.files, txtar.File{Name: name, Data: bytes.Join(documents, []byte("---\n"))})
}

func (p *porter) archive(s sample) (*txtar.Archive, error) {
	var out sections
	start := s.renders[0]
	out.add("xr.yaml", p.composite(start, s.spec))
	if outcome := composition.OutcomeOf(start.Result); outcome != nil && len(outcome.Environment()) > 0 {
		out.add("environment.yaml", outcome.Environment())
	}
	if len(start.Input.Context) > 0 {
		out.add("context.yaml", start.Input.Context)
	}
	if len(s.cluster) > 0 {
		out.add("required.yaml", s.cluster...)
	}
	for i, r := range s.renders {
		var prefix string
		if r.Step > 0 {
			prefix = fmt.Sprintf("%d/", r.Step)
		}
		if i > 0 && !reflect.DeepEqual(r.Input.Spec, s.renders[i-1].Input.Spec) {
			out.add(prefix+"xr.yaml", p.composite(r, r.Input.Spec))
		}
		if r.Step > 0 || len(r.Input.Observed) > 0 {
			var observed []renderer.Object
			for _, key := range slices.Sorted(maps.Keys(r.Input.Observed)) {
				observed = append(observed, r.Input.Observed[key])
			}
			out.add(prefix+"observed.yaml", observed...)
		}
		if len(r.Input.Connections) > 0 {
			out.add(prefix+"connections.yaml", asText(r.Input.Connections))
		}
		want, err := p.expectation(r, s.cluster)
		if err != nil {
			return nil, err
		}
		want.Name = prefix + want.Name
		out.files = append(out.files, want)
	}
	return &txtar.Archive{Comment: []byte(s.description + "\n\n"), Files: out.files}, out.err
}

func asText(connections map[string]map[string][]byte) renderer.Object {
	all := renderer.Object{}
	for key, details := range connections {
		values := renderer.Object{}
		for name, value := range details {
			values[name] = string(value)
		}
		all[key] = values
	}
	return all
}

// composite returns the XR of a render as the module's XRD takes it.
func (p *porter) composite(r fixture.Render, spec renderer.Object) renderer.Object {
	own := renderer.Object{}
	for key, value := range spec {
		isClaimsOwn := p.old.XRD.Claim != nil && key == "compositeDeletePolicy"
		if !renderer.Reserved(key) && !isClaimsOwn {
			own[key] = value
		}
	}
	xr := inputs.Manifest(p.old.XRD.API, r.Input.Name, r.Input.Namespace, own)
	metadata := xr["metadata"].(renderer.Object)
	// The golden rests on what Crossplane has added, such as the name of a claim's XR.
	given := compose.UnclaimedMetadata(r.Result.Composite)
	for _, key := range p.metadataRead() {
		if given[key] != nil {
			metadata[key] = given[key]
		}
	}
	return xr
}

// metadataRead returns the keys of an XR's metadata that the Composition reads.
func (p *porter) metadataRead() []string {
	keys := []string{"name"}
	if p.old.Renderer == nil {
		return keys
	}
	for _, read := range p.old.Renderer.Reading().Reads(renderer.Metadata) {
		if slices.Contains([]string{"labels", "annotations", "uid"}, read.Path[0]) {
			keys = append(keys, read.Path[0])
		}
	}
	return keys
}
