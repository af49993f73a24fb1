package lifecycle

import (
	"encoding/base64"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// madeUpDetail is the value of every connection detail.
const madeUpDetail = "connection-detail"

// settle renders with what a pipeline is given beside the observed objects: their connection
// details, and the status that the composite has from the reconciles so far.
func (l *life) settle(in renderer.Input) *simulate.Render {
	in.Connections = l.connections(in.Observed)
	in.Status = l.status
	r := l.Reconcile(l.origin, in, l.required)
	if r.Err != nil || len(l.Renderer.Reading().Reads(renderer.Status)) == 0 || reflect.DeepEqual(r.Result.Status, in.Status) {
		return r
	}
	// A new status starts another reconcile at once.
	l.status = r.Result.Status
	in.Status = l.status
	return l.Reconcile(l.origin, in, l.required)
}

// connections gives each custom resource that has a status the details that the source reads of it.
func (l *life) connections(seen observed) map[string]map[string][]byte {
	reads := l.Renderer.Reading().Reads(renderer.Connections)
	if len(reads) == 0 {
		return nil
	}
	all := map[string]map[string][]byte{}
	for key, object := range seen {
		if object["status"] == nil || !isCustom(l.objects[key]) {
			continue
		}
		all[key] = map[string][]byte{}
		for _, read := range reads {
			if (read.Path[0] == key || read.Path[0] == renderer.Any) && read.Path[1] != renderer.Any {
				all[key][read.Path[1]] = []byte(madeUpDetail)
			}
		}
	}
	if len(all) > 0 && !slices.Contains(l.guesses, madeUpDetail) {
		l.guesses = append(l.guesses, madeUpDetail, base64.StdEncoding.EncodeToString([]byte(madeUpDetail)))
	}
	return all
}
