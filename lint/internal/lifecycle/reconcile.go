package lifecycle

import (
	"encoding/base64"
	"maps"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/invent"
)

// madeUpDetail is the value of a connection detail that no fixture gives.
const madeUpDetail = "connection-detail"

func guessDetail(name string) []byte {
	// A module may parse it.
	if name == "port" {
		return []byte("5432")
	}
	return []byte(madeUpDetail)
}

// render makes the next reconcile, with some objects observed. It adds their connection details,
// and the status that the XR has from the reconciles so far.
func (l *life) render(seen observed) *simulate.Render {
	in := l.input
	in.Observed = maps.Clone(seen)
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

// connections gives each custom resource that has a status its connection details: those of a
// fixture, and made-up ones for whatever else the source reads.
func (l *life) connections(seen observed) map[string]map[string][]byte {
	reads := l.Renderer.Reading().Reads(renderer.Connections)
	if len(reads) == 0 {
		return nil
	}
	all := map[string]map[string][]byte{}
	for key, object := range seen {
		isBuiltIn := l.objects[key] != nil && !invent.IsCustom(l.objects[key])
		if object["status"] == nil || isBuiltIn {
			continue
		}
		all[key] = map[string][]byte{}
		for _, read := range reads {
			if len(read.Path) > 1 && (read.Path[0] == key || read.Path[0] == renderer.Any) && read.Path[1] != renderer.Any {
				all[key][read.Path[1]] = guessDetail(read.Path[1])
			}
		}
		for _, r := range l.Renders() {
			maps.Copy(all[key], r.Input.Connections[key])
		}
	}
	if len(all) > 0 && !slices.Contains(l.statuses.Guesses, madeUpDetail) {
		l.statuses.Guesses = append(l.statuses.Guesses, madeUpDetail, base64.StdEncoding.EncodeToString([]byte(madeUpDetail)))
	}
	return all
}
