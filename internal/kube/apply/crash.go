package apply

import (
	"errors"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

var errCrash = errors.New("this crashes Kubernetes' validation, so the API server drops the request")

func crashed(verdict Verdict) bool {
	return len(verdict.Refusals) == 1 && verdict.Refusals[0].Class == Crash
}

// placeCrash finds the fields without which there is no crash. It goes deeper while there is only one.
func (e *Endpoint) placeCrash(p Problem, written Object, over *Stored) Problem {
	trials := 0
	for {
		needed := siblings(p.Path, written, func(key string, _ any) bool {
			isIdentity := len(p.Path) == 0 && (key == "apiVersion" || key == "kind" || key == "metadata")
			if isIdentity || trials == maxTrials {
				return false
			}
			trials++
			trial := Normalize(written)
			applyChange(trial, fieldpath.Difference{Path: p.Path.Key(key), Removed: true})
			return !crashed(e.apply(trial, over))
		})
		if len(needed) == 0 {
			return p
		}
		p.Path = needed[0]
		if len(needed) > 1 {
			p.Also = needed[1:]
			return p
		}
	}
}
