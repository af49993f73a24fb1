package githubtest

import (
	"net/http"
	"slices"
	"unicode/utf8"

	rest "github.com/google/go-github/v62/github"
)

func (s *Server) routeChecks() {
	s.route("POST check-runs", "checks", withBody(func(_ *http.Request, run rest.CheckRun) reply {
		if run.GetName() == "" || run.GetHeadSHA() == "" {
			return invalid("name and head_sha are required")
		}
		if why := checkOutput(run.Output); why != "" {
			return invalid(why)
		}
		run.ID = s.newID()
		s.state.CheckRuns = append(s.state.CheckRuns, &run)
		return created(run)
	}))
	s.route("PATCH check-runs/{id}", "checks", withBody(func(r *http.Request, edit rest.CheckRun) reply {
		i := slices.IndexFunc(s.state.CheckRuns, func(run *rest.CheckRun) bool { return run.GetID() == pathID(r) })
		if i < 0 {
			return notFound
		}
		if why := checkOutput(edit.Output); why != "" {
			return invalid(why)
		}
		run := s.state.CheckRuns[i]
		edit.Output.Annotations = append(run.Output.Annotations, edit.Output.Annotations...)
		run.Output = edit.Output
		return ok(run)
	}))
}

// checkOutput returns why GitHub would refuse a check run's output, or "".
func checkOutput(output *rest.CheckRunOutput) string {
	switch {
	case output.GetTitle() == "" || output.GetSummary() == "":
		return "title and summary are required"
	case utf8.RuneCountInString(output.GetSummary()) > 65535:
		return "summary is too long"
	case len(output.Annotations) > 50:
		return "no more than 50 annotations at a time"
	}
	for _, a := range output.Annotations {
		switch {
		case a.GetPath() == "" || a.GetStartLine() < 1 || a.GetEndLine() < a.GetStartLine():
			return "an annotation needs a path and lines"
		case a.GetStartLine() != a.GetEndLine() && (a.StartColumn != nil || a.EndColumn != nil):
			return "columns need a range of one line"
		case !slices.Contains([]string{"notice", "warning", "failure"}, a.GetAnnotationLevel()):
			return "unknown annotation_level"
		case a.GetMessage() == "" || len(a.GetMessage()) > 64<<10 || utf8.RuneCountInString(a.GetTitle()) > 255:
			return "an annotation's message or title is of the wrong size"
		}
	}
	return ""
}
