package simulate

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/kube/chart"
	"github.com/cuegate/cuegate/internal/kube/crds"
)

type digest = [sha256.Size]byte

// cluster is the offline API server as one module sees it. Most objects are the same from one
// render to the next, so verdicts are remembered.
type cluster struct {
	module *Module
	charts *chart.Library
	// servers has one server for each set of CRDs that a render holds.
	servers  memo.Map[digest, *apiserver.Server]
	verdicts memo.Map[[2]digest, apiserver.Verdict]
	// metadataVerdicts are those on objects with no CRD, by all that can be checked of them.
	metadataVerdicts memo.Map[digest, apiserver.Verdict]
	definitions      memo.Fallible[schema.GroupKind, *crds.Definition]
	judged           atomic.Int64
	// unchecked counts those of them for which there was no schema.
	unchecked atomic.Int64
}

func newCluster(m *Module) *cluster {
	return &cluster{module: m, charts: chart.NewLibrary(m.Run.OCI)}
}

// ObjectsJudged counts the distinct objects that were sent to the offline API server.
func (m *Module) ObjectsJudged() int { return int(m.cluster.judged.Load()) }

// ObjectsUnchecked counts those of ObjectsJudged that could not be validated in full, for want of a usable CRD.
func (m *Module) ObjectsUnchecked() int { return int(m.cluster.unchecked.Load()) }

// Server returns the offline API server with the CRDs that the module can find.
func (m *Module) Server() *apiserver.Server {
	server, _ := m.cluster.server(nil)
	return server
}

func (c *cluster) server(objects []*Object) (*apiserver.Server, digest) {
	var rendered []json.RawMessage
	for _, o := range objects {
		if o.IsDefinition() {
			rendered = append(rendered, marshal(o.Body))
		}
	}
	key := sha256.Sum256(marshal(rendered))
	return c.servers.Get(key, func() *apiserver.Server {
		return apiserver.New(crdSource{module: c.module, rendered: rendered})
	}), key
}

// marshal cannot fail on what the engine returns.
func marshal(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

func (c *cluster) judge(objects []*Object) {
	for _, o := range objects {
		o.unwrap()
	}
	objects = WithWrapped(objects...)
	server, serverKey := c.server(objects)
	for _, o := range objects {
		apiVersion := fieldpath.Text(o.Body, "apiVersion")
		sent := marshal(o.Sent)
		o.Size = len(sent)
		o.Server = server
		if apiVersion == "" || fieldpath.Text(o.Body, "kind") == "" {
			continue
		}
		o.Kind = server.Lookup(apiVersion, fieldpath.Text(o.Body, "kind"))
		judge := func() apiserver.Verdict { return server.Apply(o.Sent, nil) }
		switch _, declared, _ := c.module.Declared(o.GroupKind); {
		case o.Kind.Status == apiserver.NotServed:
			continue
		case o.Kind.Status == apiserver.Unknown:
			o.Scope = declared.Scope
			judge = func() apiserver.Verdict { return c.judgeMetadata(o.Sent) }
		case o.Kind.Namespaced:
			o.Scope = contract.ScopeNamespaced
		default:
			o.Scope = contract.ScopeCluster
		}
		o.Verdict = c.verdicts.Get([2]digest{serverKey, sha256.Sum256(sent)}, func() apiserver.Verdict {
			c.judged.Add(1)
			verdict := judge()
			gaveUp := slices.ContainsFunc(verdict.Warnings, func(p apiserver.Problem) bool { return p.Class == apply.Unchecked })
			if o.Kind.Status == apiserver.Unknown || gaveUp {
				c.unchecked.Add(1)
			}
			return verdict
		})
		if o.Wrapper != nil {
			o.Verdict = o.AsProviderApplies(o.Verdict)
		}
	}
}

// judgeMetadata is the verdict on an object with no CRD. Its other fields are stored as they are.
func (c *cluster) judgeMetadata(sent apply.Object) apiserver.Verdict {
	head := apply.Object{"apiVersion": sent["apiVersion"], "kind": sent["kind"], "metadata": sent["metadata"]}
	verdict := c.metadataVerdicts.Get(sha256.Sum256(marshal(head)), func() apiserver.Verdict {
		apiVersion := fieldpath.Text(head, "apiVersion")
		server := c.servers.Get(sha256.Sum256([]byte(apiVersion)), func() *apiserver.Server { return apiserver.New(anyKind(apiVersion)) })
		return server.Apply(head, nil)
	})
	if verdict.Stored != nil {
		verdict.Stored = verdict.Stored.WithUncheckedFields(sent)
	}
	return verdict
}

type crdSource struct {
	module   *Module
	rendered []json.RawMessage
}

func (s crdSource) CRD(group, kind string) (*extv1.CustomResourceDefinition, error) {
	for _, data := range s.rendered {
		// A rendered CRD that cannot be read is refused as an object.
		if found, _ := crds.FromJSON(data); len(found) == 1 && found[0].CRD.Spec.Group == group && found[0].CRD.Spec.Names.Kind == kind {
			return found[0].CRD, nil
		}
	}
	wanted := schema.GroupKind{Group: group, Kind: kind}
	found, err := s.module.Definition(wanted)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, s.module.noSuchKind(wanted)
	}
	return found.CRD, nil
}

// anyKind defines every kind of an apiVersion with no schema. The server then still judges
// metadata, whose rules no CRD can loosen.
type anyKind string

func (apiVersion anyKind) CRD(group, kind string) (*extv1.CustomResourceDefinition, error) {
	_, version, _ := strings.Cut(string(apiVersion), "/")
	crd := &extv1.CustomResourceDefinition{Spec: extv1.CustomResourceDefinitionSpec{
		Group: group, Scope: extv1.NamespaceScoped,
		Names: extv1.CustomResourceDefinitionNames{Kind: kind, Plural: strings.ToLower(kind) + "s"},
		Versions: []extv1.CustomResourceDefinitionVersion{{
			Name: version, Served: true, Storage: true,
			Schema: &extv1.CustomResourceValidation{OpenAPIV3Schema: &extv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}},
		}},
	}}
	extv1.SetDefaults_CustomResourceDefinition(crd)
	return crd, nil
}
