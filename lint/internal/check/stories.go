package check

import (
	"cmp"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/lint/internal/lifecycle"
)

// playStories plays what follows the first apply: later reconciles, edits, and a second XR.
func (s *stages) playStories(passedOn []fieldpath.Path) {
	m := s.module
	rule := byID(s.rules, lifecycle.RuleIncomplete)
	if rule == nil || m.Gate() == nil || m.Run.Ctx.Err() != nil {
		return
	}
	s.survive(rule, func() {
		for _, story := range lifecycle.Play(m, passedOn) {
			s.pass(cmp.Or(byID(s.rules, story.Rule), rule), &s.result.findings).Report(story.Finding)
			if m.Run.Options.Add {
				s.result.fail(s.addStory(story))
			}
		}
	})
}

func (s *stages) addStory(story *lifecycle.Story) error {
	path, err := story.Keep(s.module)
	if path != "" && err == nil {
		s.result.summary.Added = append(s.result.summary.Added, path)
		s.module.Forget()
	}
	return err
}
