package producers

import (
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
)

// Variable is what is known of an environment variable of a container.
type Variable struct {
	Presence Presence
	// Path leads, in the workload, to what decides it. For a missing one it leads to env.
	Path fieldpath.Path
	// From is the source in envFrom that decides it. For a missing variable it is one that might
	// have, but has no producer.
	From Target
}

// fromKubelet lists the variables that every container has.
var fromKubelet = []string{"HOSTNAME", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT"}

// Variable resolves a variable as the kubelet does: env overrides envFrom, and in each the last entry wins.
func (x *Index) Variable(c simulate.Container, name string) Variable {
	for _, entry := range slices.Backward(c.Items("env")) {
		if entry.Text("name") != name {
			continue
		}
		if entry.Text("value") == "" && entry.Get("valueFrom").Value == nil {
			return Variable{Presence: Empty, Path: entry.Path.Key("value")}
		}
		return Variable{Presence: Set, Path: entry.Path}
	}
	v := Variable{Path: c.Path.Key("env")}
	if slices.Contains(fromKubelet, name) {
		v.Presence = Set
	}
	for _, entry := range slices.Backward(c.Items("envFrom")) {
		key, ok := strings.CutPrefix(name, entry.Text("prefix"))
		if !ok || key == "" || v.Presence == Set {
			continue
		}
		target := Target{Kind: Secret, Namespace: c.Namespace, Name: entry.Text("secretRef", "name")}
		if target.Name == "" {
			target.Kind, target.Name = ConfigMap, entry.Text("configMapRef", "name")
		}
		supply := x.Find(target, key)
		presence := supply.Key(key)
		switch {
		case !supply.Exists():
			if v.Presence == Missing {
				v.Path, v.From = entry.Path, target
			}
		case presence == Empty && v.Presence == Missing:
			return Variable{Presence: Empty, Path: entry.Path, From: target}
		case presence > v.Presence:
			v = Variable{Presence: presence, Path: entry.Path, From: target}
		}
	}
	return v
}
