package finding

import (
	"strings"

	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/lint"
)

// OfProblem words one of a renderer's problems. Its place is its cause.
func OfProblem(problem renderer.Problem) lint.Finding {
	f := lint.Finding{Place: problem.Place, Message: problem.Message, Remedy: problem.Remedy, Path: problem.Path.String(), Cause: "evaluation", Problem: &problem}
	if path := problem.Path; len(path) > 1 && path[0].Key == "resources" {
		f.Resource, f.Path = path[1].Key, path[min(3, len(path)):].String()
	}
	f.Sensitive = strings.Contains(problem.Message, secrets.Hidden)
	for _, at := range problem.Related {
		f.Related = append(f.Related, lint.Related{Place: at, Message: "this line is involved"})
	}
	return f
}
