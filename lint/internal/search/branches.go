package search

import (
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// branches holds those of the source that no render has entered yet.
type branches struct{ waiting []renderer.Branch }

func newBranches(m *simulate.Module) *branches {
	b := &branches{waiting: m.Renderer.Reading().Branches()}
	for _, r := range m.Renders() {
		b.note(r)
	}
	return b
}

// note drops the branches that a render may have entered: it has all that they set, or fails within them.
func (b *branches) note(r *simulate.Render) {
	resources := renderer.Object{}
	if r.Result != nil {
		for _, part := range []map[string]renderer.Resource{r.Result.Resources, r.Result.Held} {
			for key, resource := range part {
				resources[key] = renderer.Object{"object": resource.Object}
			}
		}
	}
	isMissing := func(path []string) bool { return !exists(resources, path) }
	b.waiting = slices.DeleteFunc(b.waiting, func(branch renderer.Branch) bool {
		if r.Err != nil {
			return slices.ContainsFunc(r.Err.Problems, func(p renderer.Problem) bool { return covers(branch, p.Place) })
		}
		return !slices.ContainsFunc(branch.Sets, isMissing)
	})
}

func covers(branch renderer.Branch, at source.Place) bool {
	return at.File == branch.Place.File && at.Line >= branch.Place.Line && at.Line <= branch.LastLine
}

// exists reports whether a path, which may hold renderer.Any, leads to something.
func exists(value any, path []string) bool {
	if len(path) == 0 {
		return true
	}
	inner, _ := value.([]any)
	fields, _ := value.(renderer.Object)
	if path[0] != renderer.Any {
		field, has := fields[path[0]]
		return has && exists(field, path[1:])
	}
	inner = slices.AppendSeq(slices.Clip(inner), maps.Values(fields))
	return slices.ContainsFunc(inner, func(member any) bool { return exists(member, path[1:]) })
}

// reportUnreached names the outermost branches that were never entered, in one notice.
func (s *searcher) reportUnreached() {
	// A render that fails shows nothing of the other branches that it entered.
	if slices.ContainsFunc(s.order, func(found *Found) bool { return found.Problem != nil && !found.withheld }) {
		return
	}
	var outermost []renderer.Branch
	for _, branch := range s.branches.waiting {
		isInner := slices.ContainsFunc(outermost, func(outer renderer.Branch) bool { return covers(outer, branch.Place) })
		// A finding within the branch may say why it is never entered.
		isExplained := slices.ContainsFunc(s.order, func(found *Found) bool { return !found.withheld && covers(branch, found.Place) })
		if !isInner && !isExplained {
			outermost = append(outermost, branch)
		}
	}
	if len(outermost) == 0 {
		return
	}
	f := lint.Finding{
		Rule: RuleUnreached, Severity: lint.Notice, Place: outermost[0].Place,
		Message: "no fixture and no generated input renders this branch, so what it sets was not checked",
	}
	for _, other := range finding.FirstFew(outermost[1:]) {
		f.Related = append(f.Related, lint.Related{Place: other.Place, Message: "this branch is not rendered either"})
	}
	s.order = append(s.order, &Found{Finding: f})
}
