package patch

import (
	"encoding/json"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

type connectionDetail struct {
	Name      string `json:"name"`
	Type      string `json:"type"`
	Key       string `json:"fromConnectionSecretKey"`
	FieldPath string `json:"fromFieldPath"`
	Value     string `json:"value"`
}

// detailFields names the field that each type of connection detail requires.
var detailFields = map[string]string{"FromValue": "value", "FromConnectionSecretKey": "fromConnectionSecretKey", "FromFieldPath": "fromFieldPath"}

func (r *run) noteDetails(entry *resource) {
	for i, detail := range entry.ConnectionDetails {
		origin := func() step.Origin {
			at := place(item(entry.doc, "connectionDetails", i), "name")
			return step.Origin{Value: at, Label: at}
		}
		r.response.Details = append(r.response.Details, step.Detail{Key: detail.Name, Origin: origin})
	}
}

func (r *run) extractConnection(entry *resource, observed step.Object) {
	for _, detail := range entry.ConnectionDetails {
		switch detail.Type {
		case "FromValue":
			r.response.Connection[detail.Name] = []byte(detail.Value)
		case "FromConnectionSecretKey":
			if value := r.request.Connections[entry.Name][detail.Key]; value != nil {
				r.response.Connection[detail.Name] = value
			}
		case "FromFieldPath":
			if value, err := xpfieldpath.Pave(observed).GetValue(detail.FieldPath); err == nil {
				r.response.Connection[detail.Name] = bytesOf(value)
			}
		}
	}
}

func bytesOf(value any) []byte {
	if text, isText := value.(string); isText {
		return []byte(text)
	}
	data, _ := json.Marshal(value) // it came from JSON
	return data
}

// composeSecret adds a Secret with the connection details, for an XR that cannot publish them itself.
func (r *run) composeSecret() *renderer.Problem {
	xr := r.request.Composite
	if _, isModern := step.Lookup(xr, "spec", "crossplane"); !isModern || r.native || len(r.response.Connection) == 0 {
		return nil
	}
	name := fieldpath.Text(xr, "metadata", "name")
	wanted, _ := step.Lookup(xr, "spec", "writeConnectionSecretToRef")
	given, isGiven := wanted.(step.Object)
	switch {
	case isGiven:
	case r.Secret.Name != "" || r.Secret.Namespace != "":
		given = step.Object{"name": r.Secret.Name, "namespace": r.Secret.Namespace}
	default:
		given = step.Object{"name": name + "-connection", "namespace": fieldpath.Text(xr, "metadata", "namespace")}
	}

	reference := newTarget(given, trace{})
	for i := range r.Secret.Patches {
		p := &r.Secret.Patches[i]
		missing, problem := r.apply(p, reference, nil)
		if missing != "" {
			problem = requiredProblem(p, missing)
		}
		// An optional patch of one field is passed over, whatever goes wrong in it.
		if problem != nil && (p.required() || p.combines) {
			return problem
		}
	}
	secret := step.Object{"apiVersion": "v1", "kind": "Secret", "type": "connection.crossplane.io/v1alpha1", "data": step.Encode(r.response.Connection)}
	keepIdentity(secret, step.Object{"metadata": reference.object})
	r.response.Resources[name+"-connection-secret"] = step.Desired{Object: secret, Ready: renderer.Ready, Trace: secretTrace{r.secretPlace()}}
	return nil
}

// secretPlace returns the line that the connection Secret is most owed to.
func (s *Step) secretPlace() source.Place {
	if s.doc.Map()["writeConnectionSecretToRef"] == nil {
		for _, entry := range s.Resources {
			if len(entry.ConnectionDetails) > 0 {
				return place(entry.doc, "connectionDetails")
			}
		}
	}
	return place(s.doc, "writeConnectionSecretToRef")
}

type secretTrace struct{ at source.Place }

func (t secretTrace) Origin(fieldpath.Path) step.Origin { return step.Origin{Value: t.at, Label: t.at} }
func (t secretTrace) NamePlace() source.Place           { return t.at }
func (t secretTrace) ReadyPlace() source.Place          { return t.at }
func (t secretTrace) Check() step.Check                 { return step.OwnCheck }
