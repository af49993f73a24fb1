package search

import (
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/lifecycle"
)

// tryLife replays the life of a composite, where the module can tell one reconcile from the next.
func (s *searcher) tryLife(rich *trial) {
	if lifecycle.Applies(s.Module, s.contexts[rich.row.Context()].cluster) {
		s.try(input{row: rich.row, life: true})
		s.explainRest()
	}
}

// replay adds the reconciles after the first to a trial.
func (s *searcher) replay(t *trial, first *simulate.Render) {
	simulation := lifecycle.Simulation{
		Module: s.Module,
		Hints:  s.hints,
		Judge: func(r *simulate.Render) []finding.Fault {
			return s.judge(r, t.row).faults
		},
		WasReady: func(key string) bool { return s.seen.ready[key] },
	}
	renders, faults := simulation.Replay(first)
	t.renders = append(t.renders, renders...)
	t.faults = faults
}

// reportNeverReady finds the hints that say NotReady whatever the cluster does.
func (s *searcher) reportNeverReady() {
	for _, key := range slices.Sorted(maps.Keys(s.seen.waiting)) {
		if s.seen.ready[key] {
			continue
		}
		if f, constant := lifecycle.AlwaysNotReady(s.Module, s.seen.waiting[key]); constant {
			s.order = append(s.order, &Found{Finding: f})
		}
	}
}
