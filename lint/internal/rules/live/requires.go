package live

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/live"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var liveRequires = &check.Rule{
	ID: "live/requires", Severity: lint.Error,
	Summary: "The cluster lacks something that #Requires declares",
	Doc: "An object with no namespace is looked for in the namespaces of the fixtures' XRs. " +
		"A name with a wildcard, a namespace that the cluster lacks and an object that you may not read give a notice.",
	Remedy: "create it in the cluster, or declare the name and namespace that it has there",
	Hooks:  check.Hooks{Enabled: check.IsLive, Module: checkLiveRequires},
}

func checkLiveRequires(p *check.Pass) error {
	cluster, err := p.Live()
	if err != nil {
		return err
	}
	requires := p.Renderer.Declarations().Requires
	for i, crd := range requires.CRDs {
		kind := schema.GroupKind{Group: crd.Group, Kind: crd.Kind}
		served, err := cluster.Served(kind)
		switch at := fieldpath.New("crds").Index(i); {
		case err != nil:
			return err
		case len(served.Versions) == 0:
			p.Reportf(p.Renderer.Place(renderer.PartRequires, at.Key("kind")), "the cluster does not serve %s", kind)
		case crd.Version != "" && !slices.Contains(served.Versions, crd.Version):
			p.Reportf(p.Renderer.Place(renderer.PartRequires, at.Key("version")), "the cluster serves %s in %s, not in %s", kind, strings.Join(served.Versions, ", "), crd.Version)
		}
	}
	for _, list := range []struct {
		key, kind string
		objects   []contract.RequiredObject
	}{
		{"secrets", "Secret", requires.Secrets},
		{"configMaps", "ConfigMap", requires.ConfigMaps},
		{"services", "Service", requires.Services},
		{"serviceAccounts", "ServiceAccount", requires.ServiceAccounts},
		{"persistentVolumeClaims", "PersistentVolumeClaim", requires.PersistentVolumeClaims},
	} {
		for i, object := range list.objects {
			if err := findRequired(p, cluster, fieldpath.New(list.key).Index(i), list.kind, object); err != nil {
				return err
			}
		}
	}
	return nil
}

func findRequired(p *check.Pass, cluster *live.Cluster, at fieldpath.Path, kind string, object contract.RequiredObject) error {
	unchecked := func(why string) {
		p.Report(lint.Finding{
			Severity: lint.Notice, Place: p.Renderer.Place(renderer.PartRequires, at.Key("name")), Remedy: "check with `kubectl get` that it exists",
			Message: fmt.Sprintf("%s %q was not looked for: %s", kind, object.Name, why),
		})
	}
	namespaces := requiredIn(p, object)
	switch {
	case strings.Contains(object.Name+object.Namespace, "*"):
		unchecked("it has a wildcard")
		return nil
	case object.Name == "" || len(namespaces) == 0:
		unchecked("neither the declaration nor a fixture gives its name and namespace")
		return nil
	}
	for _, namespace := range namespaces {
		presence, lacking, err := cluster.Find(strings.ToLower(kind)+"s", namespace, object.Name, object.Keys)
		switch {
		case err != nil:
			return err
		case presence == live.Hidden:
			unchecked(fmt.Sprintf("you may not read it in the namespace %q", namespace))
		case presence == live.NoNamespace && object.Namespace == "":
			unchecked(fmt.Sprintf("the cluster has no namespace %q, which a fixture uses", namespace))
		case presence != live.Present:
			p.Reportf(p.Renderer.Place(renderer.PartRequires, at.Key("name")), "the cluster has no %s %q in the namespace %q", kind, object.Name, namespace)
		case len(lacking) > 0:
			p.Reportf(p.Renderer.Place(renderer.PartRequires, at.Key("keys")), "%s %q in the namespace %q lacks %s", kind, object.Name, namespace, strings.Join(lacking, ", "))
		}
	}
	return nil
}

// requiredIn returns the namespaces that must hold an object.
func requiredIn(p *check.Pass, object contract.RequiredObject) []string {
	if object.Namespace != "" {
		return []string{object.Namespace}
	}
	var namespaces []string
	for _, r := range p.Renders() {
		if namespace := r.Composite().Namespace; namespace != "" && !slices.Contains(namespaces, namespace) {
			namespaces = append(namespaces, namespace)
		}
	}
	return namespaces
}
