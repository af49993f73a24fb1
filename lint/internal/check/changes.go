package check

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// changes sums the review up for the report. It must be called before the findings are settled.
func (s *stages) changes() *lint.Changes {
	review := s.review
	if review == nil || review.Skipped != nil {
		return nil
	}
	effects := review.Objects()
	changes := &lint.Changes{State: "changed", Bump: review.Bump(s.breaks()), Objects: objectChanges(effects.Updates)}
	for _, key := range effects.Vanished {
		changes.Objects = append(changes.Objects, lint.ObjectChange{Action: "deleted", Resource: key, Risk: lint.Destroyed})
	}
	changes.Destructive = slices.ContainsFunc(s.result.findings, func(f lint.Finding) bool {
		return s.hooksOf(f).Destructive && f.Severity == lint.Error && s.acknowledgement(f) == ""
	})
	if review.Added {
		changes.State = "added"
	} else if changes.Bump == "none" {
		changes.State = "unchanged"
	}
	for _, d := range review.API {
		changes.API = append(changes.API, lint.APIChange{Path: d.Path, Description: d.Description, Breaking: d.Class.Breaks()})
	}
	var refusals []lint.APIChange
	for _, rejection := range effects.Rejections {
		refusals = append(refusals, lint.APIChange{Path: rejection.Path.String(), Description: "rejects an XR that was valid", Breaking: true})
	}
	for _, r := range effects.Failures {
		refusals = append(refusals, lint.APIChange{Path: "spec", Description: "an XR that used to render now fails: " + r.Err.Problems[0].Message, Breaking: true})
	}
	if len(refusals) > 0 {
		changes.API = append(changes.API, refusals[0])
	}
	return changes
}

// breaks reports whether the change has a finding that is an error unless it is acknowledged.
// Turning a rule off sets no other severity: the break is then unsaid, but still there.
func (s *stages) breaks() bool {
	isError := func(f lint.Finding) bool {
		severity := s.severityOf(f)
		return severity == lint.Error || severity == config.Off && f.Severity == lint.Error
	}
	// change/render says nothing where another rule has reported the line.
	if len(s.review.Objects().Failures) > 0 && isError(lint.Finding{Rule: "change/render", Severity: lint.Error, Place: s.module.Top}) {
		return true
	}
	return slices.ContainsFunc(s.result.findings, func(f lint.Finding) bool { return s.hooksOf(f).Acknowledgeable && isError(f) })
}

// objectChanges shows each change once, under the first input that has it.
func objectChanges(updates []*review.Update) (changes []lint.ObjectChange) {
	type entry struct {
		action, key, path string
		line              source.Place
	}
	shown := map[entry]bool{}
	risks := map[entry]int{}
	for _, u := range updates {
		o, action := u.New, "changed"
		if u.Old == nil {
			action = "created"
		} else if u.New == nil {
			o, action = u.Old, "deleted"
		}
		// A loop makes other keys for each generated input, all from one line.
		line := o.KeyPlace()
		isNew := func(path string) bool {
			byKey, byLine := entry{action: action, key: o.Key, path: path}, entry{action: action, line: line, path: path}
			repeated := shown[byKey] || o.Render.Generated && shown[byLine]
			shown[byKey] = true
			shown[byLine] = true
			return !repeated
		}
		one := lint.ObjectChange{Action: action, Resource: o.Key, Kind: o.GroupKind.Kind, Name: o.Name()}
		if !o.Render.Generated {
			one.Fixture = o.Render.Fixture
		}
		// An item that one list loses and one that it gains may have one index.
		for _, field := range slices.DeleteFunc(u.Fields(), func(f review.Field) bool { return !isNew(fmt.Sprint(f.Path, f.New == "")) }) {
			one.Fields = append(one.Fields, lint.FieldChange(field))
		}
		if len(one.Fields) > 0 || action != "changed" && isNew("") {
			changes = append(changes, one)
		}
		// The first input that shows a change need not be the one that it harms most.
		if risk := slices.Index(lint.Risks, u.Risk()); risk >= 0 {
			id := entry{action: action, key: o.Key}
			risks[id] = max(risks[id], len(lint.Risks)-risk)
		}
	}
	for i, change := range changes {
		id := entry{action: change.Action, key: change.Resource}
		if risks[id] > 0 {
			changes[i].Risk = lint.Risks[len(lint.Risks)-risks[id]]
		}
		delete(risks, id)
	}
	return changes
}
