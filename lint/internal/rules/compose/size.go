package compose

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var composeSize = &check.Rule{
	ID: "compose/size", Severity: lint.Error,
	Summary: "A render is too large for Crossplane, or an object for etcd",
	Doc:     "Crossplane rejects a function's response above 4 MiB, and no flag raises that; above 3 MiB is a warning. By default etcd rejects an object above 1.5 MiB.",
	Remedy:  "move bulk data out of the objects, or split the XR",
	Hooks:   check.Hooks{Render: checkSize},
}

const (
	maxResponse  = 4 << 20
	nearResponse = 3 << 20
	maxObject    = 1536 << 10
)

func checkSize(p *check.Pass, r *simulate.Render) {
	total := 0
	var largest *simulate.Object
	for _, o := range r.Objects() {
		total += o.Size
		if largest == nil || o.Size > largest.Size {
			largest = o
		}
		// A Secret or a ConfigMap is refused sooner, by its own rule.
		if o.Size > maxObject && len(o.Verdict.Refusals) == 0 {
			p.Report(finding.About(o, nil, "it is %.1f MiB, and etcd stores at most 1.5 MiB", float64(o.Size)/(1<<20)))
		}
	}
	// On the wire a value takes at most six times its room in JSON.
	if total*6 < nearResponse {
		return
	}
	total = 0
	for _, o := range r.Objects() {
		if message, err := structpb.NewStruct(o.Body); err == nil {
			total += proto.Size(message) + len(o.Key)
		}
	}
	if total < nearResponse {
		return
	}
	f := lint.Finding{
		Place: largest.KeyPlace(), Resource: largest.Key, Cause: "response",
		Message: fmt.Sprintf("the function's response is %.1f MiB, and Crossplane takes at most 4 MiB; %s is the largest object", float64(total)/(1<<20), largest),
	}
	if total <= maxResponse {
		f.Severity = lint.Warning
	}
	p.Report(f)
}
