package gotemplate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// run is one call of the function. It outlives the call, for the traces.
type run struct {
	*program
	request *step.Request
	// data is the request as the template was given it, without stand-ins.
	data     step.Object
	output   *output
	response *step.Response
}

func (p *program) run(request *step.Request, input step.Object) (*step.Response, *renderer.Problem) {
	r := &run{program: p, request: request, data: dataOf(request, input)}
	// A template can write to what it is given.
	data := step.CarryObject(r.data)
	r.addStandIns(data)
	out, done, err := p.execute(request, data)
	r.output = out
	if err != nil {
		return r.executionFailed(done, err)
	}

	r.response = &step.Response{State: request.Fork()}
	r.response.Volatile = request.Volatile || done.volatile
	if done.resolved != nil {
		r.response.Gaps = append(r.response.Gaps, renderer.Gap{
			Place:   p.place(done.resolved.offset),
			Message: "getHostByName does no DNS lookup offline, so what depends on its result is not checked",
		})
	}
	if fault := r.compose(); fault != nil {
		if fault.unknown {
			return r.giveUp(fault.Place), nil
		}
		return nil, &fault.Problem
	}
	r.noteUnknownBranches()
	return r.response, nil
}

// fault is why a call is fatal.
type fault struct {
	renderer.Problem
	// unknown is set where it may be only for want of something that the cluster has.
	unknown bool
}

func (r *run) giveUp(at source.Place) *step.Response {
	return r.stop(renderer.Gap{
		Place:   at,
		Message: "the template cannot go on without a value that is not known offline, so what this step composes is not checked",
		Remedy:  "add the EnvironmentConfig or the required resource to the repository, or supply it in a fixture",
	})
}

// stop answers for a template that cannot be run to its end.
func (r *run) stop(gap renderer.Gap) *step.Response {
	response := r.request.Skip(gap)
	response.Unreached = slices.AppendSeq(response.Unreached, maps.Keys(r.resources))
	return response
}

// executionError is the form of Go's errors, which have no fields. After an include, the last one is the cause.
var executionError = regexp.MustCompile(`(?s)^.*template: ` + rootName + `:(\d+):(\d+): executing ".*?" at <(.*?)>: (?:error calling \w+: )?(.*)$`)

const notIterable = "range can't iterate over "

func (r *run) executionFailed(done call, err error) (*step.Response, *renderer.Problem) {
	at := cmp.Or(done.current, &site{})
	problem := &renderer.Problem{Place: r.place(at.offset), Message: err.Error(), Remedy: "give the function a value of the type that it takes"}
	if match := executionError.FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1])
		// An action may span lines.
		if exact := r.placeOfLine(line); exact.Line > problem.Place.Line {
			problem.Place = exact
		}
		problem.Message = fmt.Sprintf("the template fails at %s: %s", match[3], match[4])
		// This one quotes the value, which may be an observed object's.
		if strings.HasPrefix(match[4], notIterable) {
			problem.Message = fmt.Sprintf("the template fails at %s: it is neither a list nor a map", match[3])
		}
	}
	if errors.Is(err, errCycle) {
		return r.stop(renderer.Gap{
			Place:   problem.Place,
			Message: "the template makes a map contain itself, which cannot be followed safely, so what this step composes is not checked",
			Remedy:  "store a `deepCopy` of the map instead",
		}), nil
	}
	if r.doubtsAny(at.reads) || r.doubtsAny(at.control) {
		return r.giveUp(problem.Place), nil
	}
	absent := r.absent(at.reads)
	switch {
	case done.refusal != nil:
		problem.Message = *done.refusal
		problem.Deliberate = true
		problem.Remedy = ""
	case errors.Is(err, errTooLarge):
		problem.Message = errTooLarge.Error()
		problem.Remedy = "limit the number or the list that it loops over, with maximum or maxItems in the XRD"
	case absent != nil:
		problem.Code = renderer.AbsentField
		problem.Field = absent[len(absent)-1]
		problem.Message += fmt.Sprintf("; %s is absent", spell(absent))
		problem.Remedy = guardRemedy(absent)
	}
	return nil, problem
}

func guardRemedy(absent []string) string {
	if below, isSpec := step.Below(absent, step.CompositePath...); isSpec && len(below) > 1 && below[0] == "spec" {
		return fmt.Sprintf("make %s required or give it a default in the XRD, or guard the read with `with` or `default`", step.Spell(below))
	}
	if slices.Equal(absent, step.ObservedPath) {
		return "nothing is observed on the first reconcile: write `.observed.resources | default dict`, or use `dig` or `getComposedResource`"
	}
	if absent[0] == step.RequiredPath[0] {
		return "required resources are absent on the first call, and are never fetched if it fails: guard the read with `with`, or use `getExtraResources`"
	}
	return "guard the read with `with`, or use `dig` with a default"
}

// noteUnknownBranches records that other documents may be printed, where a branch that was passed rests on the unknown.
func (r *run) noteUnknownBranches() {
	if len(r.request.Unknown) == 0 && !r.request.Incomplete {
		return
	}
	for i, at := range r.output.spans {
		printsLines := bytes.Contains(r.output.text[at.start:r.output.end(i)], []byte("\n---"))
		if (at.kind == branchSite || printsLines) && r.doubtsAny(at.reads) {
			r.response.Incomplete = true
			if strings.Contains(r.text, metaAPIVersion) {
				r.response.OpenContext()
			}
			return
		}
	}
}
