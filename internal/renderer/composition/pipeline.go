package composition

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/environment"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// maxCalls is how often Crossplane calls a step for its requirements to repeat.
const maxCalls = 6

// needs is what a step asks Crossplane to fetch before its first call.
type needs struct {
	Credentials []struct {
		Name      string `json:"name"`
		SecretRef struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"secretRef"`
	} `json:"credentials"`
	Requirements struct {
		Resources []struct {
			RequirementName string            `json:"requirementName"`
			APIVersion      string            `json:"apiVersion"`
			Kind            string            `json:"kind"`
			Name            string            `json:"name"`
			Namespace       string            `json:"namespace"`
			MatchLabels     map[string]string `json:"matchLabels"`
		} `json:"requiredResources"`
	} `json:"requirements"`
}

// reconcile is one run of the pipeline.
type reconcile struct {
	*Composition
	in renderer.Input
	// cluster holds what requirements select from.
	cluster []renderer.Object
	// request holds what is the same for every step.
	request step.Request

	requirements map[string]step.Requirement
	delivered    map[string][]renderer.Object
}

// Render runs the pipeline. A requirement is given what the input holds under its name.
func (c *Composition) Render(in renderer.Input) (*renderer.Result, *renderer.Failure) {
	return c.newReconcile(in, nil).run()
}

// Reconcile runs the pipeline, and meets its requirements from the cluster's objects.
func (c *Composition) Reconcile(in renderer.Input, cluster []renderer.Object) (*renderer.Result, map[string][]renderer.Object, *renderer.Failure) {
	in.Required = nil
	r := c.newReconcile(in, cluster)
	result, failure := r.run()
	return result, r.delivered, failure
}

func (c *Composition) newReconcile(in renderer.Input, cluster []renderer.Object) *reconcile {
	r := &reconcile{Composition: c, in: in, cluster: slices.Concat(cluster, c.around.Objects), requirements: map[string]step.Requirement{}}
	r.request = step.Request{
		Composite: c.composite(in), Observed: in.Observed, Connections: in.Connections,
		Complete: in.Complete, EnvironmentGiven: len(in.Environment) > 0, Tick: in.Tick, MayWrite: c.mayWrite,
	}
	return r
}

func (r *reconcile) run() (*renderer.Result, *renderer.Failure) {
	if len(r.problems) > 0 {
		return nil, r.failure(renderer.StageLoad, r.problems...)
	}
	state := step.State{Context: renderer.Object{}}
	if r.request.EnvironmentGiven {
		state.Context[step.EnvironmentKey] = step.CarryObject(r.in.Environment)
	}
	composedBy := map[string]string{}
	for _, s := range r.stages {
		next, problem := r.runStep(s, state)
		if problem != nil {
			return nil, r.failure(renderer.StageResources, *problem)
		}
		state = next
		for i := range state.Gaps {
			state.Gaps[i].Step = cmp.Or(state.Gaps[i].Step, s.Name)
		}
		for name := range state.Resources {
			composedBy[name] = cmp.Or(composedBy[name], s.Name)
		}
	}
	result := r.result(state)
	result.ComposedBy = composedBy
	return result, nil
}

func (c *Composition) failure(stage renderer.Stage, problems ...renderer.Problem) *renderer.Failure {
	return &renderer.Failure{Stage: stage, Problems: problems, Root: cmp.Or(c.around.Root, filepath.Dir(c.doc.Place(nil).File))}
}

// runStep calls a step until its requirements repeat. The context carries over between calls,
// and the desired state does not.
func (r *reconcile) runStep(s *stage, state step.State) (step.State, *renderer.Problem) {
	request := r.request
	request.State = state
	request.Seed = fieldpath.Text(request.Composite, "metadata", "name") + "\x00" + s.Name
	r.fetchCredentials(s, &request)
	declared := s.declaredRequirements()

	var asked map[string]step.Requirement
	for range maxCalls {
		wanted := maps.Clone(declared)
		maps.Copy(wanted, asked)
		call := r.deliver(request, wanted)
		response, problem := s.run(&call)
		if problem != nil {
			return state, problem
		}
		if maps.EqualFunc(asked, response.Requirements, sameSelector) {
			return response.State, nil
		}
		asked = response.Requirements
		request.Context = response.Context
		request.Unknown = slices.DeleteFunc(slices.Clone(response.Unknown), func(unknown step.Unknown) bool {
			return step.Overlap(unknown.Path, step.RequiredPath)
		})
	}
	return state, &renderer.Problem{
		Place:   s.Place,
		Message: fmt.Sprintf("the requirements of step %q still change after %d calls, which is fatal", s.Name, maxCalls),
		Remedy:  "make its selectors from values that are the same in every call",
	}
}

func sameSelector(a, b step.Requirement) bool { return reflect.DeepEqual(a.Requirement, b.Requirement) }

func (s *stage) declaredRequirements() map[string]step.Requirement {
	declared := map[string]step.Requirement{}
	if !s.Runs {
		return declared
	}
	for i, wanted := range s.needs.Requirements.Resources {
		declared[wanted.RequirementName] = step.Requirement{
			Requirement: renderer.Requirement{
				APIVersion: wanted.APIVersion, Kind: wanted.Kind, Namespace: wanted.Namespace, MatchName: wanted.Name, MatchLabels: wanted.MatchLabels,
			},
			Place: func() source.Place { return s.doc.Place(fieldpath.New("requirements", "requiredResources").Index(i)) },
		}
	}
	return declared
}

// deliver returns the request with what the requirements select.
func (r *reconcile) deliver(request step.Request, wanted map[string]step.Requirement) step.Request {
	if len(wanted) == 0 {
		return request
	}
	request.State = request.Fork()
	request.Required = map[string][]renderer.Object{}
	request.Extra = map[string][]renderer.Object{}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		requirement := wanted[name]
		objects, isGiven := r.in.Required[name]
		if !isGiven {
			objects = distinct(r.selectFor(requirement.Requirement))
		}
		request.Required[name] = objects
		if requirement.Extra {
			request.Extra[name] = objects
		}
		if !requirement.Environment {
			r.record(name, requirement, objects, &request.State)
		}
	}
	return request
}

// selectFor serves an EnvironmentConfig in whichever of its versions is asked for, as the API server does.
func (r *reconcile) selectFor(requirement renderer.Requirement) []renderer.Object {
	if requirement.Kind != environment.Kind || path.Dir(requirement.APIVersion) != path.Dir(environment.APIVersion) {
		return requirement.Select(r.cluster)
	}
	var configs []renderer.Object
	for _, object := range r.cluster {
		if object["kind"] == environment.Kind && path.Dir(fieldpath.Text(object, "apiVersion")) == path.Dir(environment.APIVersion) {
			config := maps.Clone(object)
			config["apiVersion"] = requirement.APIVersion
			configs = append(configs, config)
		}
	}
	return requirement.Select(configs)
}

// distinct keeps the first of the sorted objects that have one name.
func distinct(objects []renderer.Object) []renderer.Object {
	return slices.CompactFunc(objects, func(a, b renderer.Object) bool {
		sameName := fieldpath.Text(a, "metadata", "name") == fieldpath.Text(b, "metadata", "name")
		return sameName && fieldpath.Text(a, "metadata", "namespace") == fieldpath.Text(b, "metadata", "namespace")
	})
}

// record keeps a requirement for the result. One that selects nothing here may well do so in the cluster.
func (r *reconcile) record(name string, requirement step.Requirement, objects []renderer.Object, state *step.State) {
	r.requirements[name] = requirement
	if r.delivered == nil {
		r.delivered = map[string][]renderer.Object{}
	}
	r.delivered[name] = objects
	if len(objects) > 0 || r.in.Complete {
		return
	}
	state.Unknown = append(state.Unknown, step.Unknown{Path: slices.Concat(step.RequiredPath, []string{name})})
	state.Gaps = append(state.Gaps, renderer.Gap{
		Place:   requirement.Place(),
		Message: fmt.Sprintf("no %s is available for this requirement, so what depends on it is not checked", requirement.Kind),
		Remedy:  "supply one in a fixture",
	})
}

func (r *reconcile) fetchCredentials(s *stage, request *step.Request) {
	if !s.Runs || len(s.needs.Credentials) == 0 {
		return
	}
	request.State = request.Fork()
	request.Credentials = map[string]map[string][]byte{}
	for i, credential := range s.needs.Credentials {
		selector := renderer.Requirement{APIVersion: "v1", Kind: "Secret", MatchName: credential.SecretRef.Name, Namespace: credential.SecretRef.Namespace}
		if secrets := selector.Select(r.cluster); len(secrets) > 0 {
			request.Credentials[credential.Name] = secretData(secrets[0])
			continue
		}
		request.Unknown = append(request.Unknown, step.Unknown{Path: []string{"credentials", credential.Name}})
		request.Gaps = append(request.Gaps, renderer.Gap{
			Place:   s.doc.Place(fieldpath.New("credentials").Index(i)),
			Message: fmt.Sprintf("the Secret of credential %q is not available, so what depends on it is not checked", credential.Name),
		})
	}
}

func secretData(secret renderer.Object) map[string][]byte {
	data := map[string][]byte{}
	root := fieldpath.Root(secret)
	for _, key := range root.Get("data").Keys() {
		data[key], _ = base64.StdEncoding.DecodeString(root.Text("data", key)) // the API server stores no other
	}
	for _, key := range root.Get("stringData").Keys() {
		data[key] = []byte(root.Text("stringData", key))
	}
	return data
}
