package check

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/project/ignore"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// ruleIgnore is reported by the driver itself.
const ruleIgnore = "ignore/invalid"

// commentsIn returns the ignore comments of a file that are in force.
func (s *stages) commentsIn(file string) ignore.Comments {
	return s.comments.Get(file, func() ignore.Comments {
		comments := ignore.Scan(file)
		if s.distrusted == nil {
			return comments
		}
		added := s.distrusted(file, comments)
		return slices.DeleteFunc(comments, func(c *ignore.Comment) bool { return slices.Contains(added, c) })
	})
}

// covering returns the ignore comment that covers a finding, or nil. Only the author's files can have one.
func (s *stages) covering(f lint.Finding) *ignore.Comment {
	comment := s.commentsIn(f.File).Covering(f.Rule, f.Place)
	if comment == nil {
		return nil
	}
	m := s.module
	if m.Renderer != nil && m.Renderer.Owns(f.File) || slices.Contains(m.WrittenFiles(), f.File) {
		return comment
	}
	return nil
}

func (c *checker) ignoreFaults(m *simulate.Module, ran []*Rule, comments ignore.Comments, used map[*ignore.Comment]bool) []lint.Finding {
	// Only a run in which everything was tried can tell that a comment silences nothing.
	complete := m.LoadErr == nil && m.XRD != nil && m.Search() != lint.SearchNone
	for _, fixture := range m.Fixtures().Cases {
		complete = complete && fixture.Passed()
	}
	var faults []lint.Finding
	for _, comment := range comments {
		f := lint.Finding{Rule: ruleIgnore, Severity: lint.Warning, Place: comment.Place, Remedy: "write `cuegate:ignore RULE reason`"}
		switch {
		case comment.Rule == "":
			f.Message = "this ignore comment names no rule, so it silences nothing"
		case !slices.Contains(ids(c.rules), comment.Rule):
			f.Message = fmt.Sprintf("there is no rule %q%s", comment.Rule, suggest.DidYouMean(comment.Rule, ids(c.rules)))
		case comment.Reason == "":
			f.Message = "this ignore comment gives no reason, so it silences nothing"
		case !used[comment] && complete && slices.Contains(ids(ran), comment.Rule):
			f.Message = fmt.Sprintf("this ignore comment silences nothing: %s has no finding on line %d", comment.Rule, comment.Target)
			f.Remedy = "remove the comment"
		default:
			continue
		}
		faults = append(faults, f)
	}
	return faults
}
