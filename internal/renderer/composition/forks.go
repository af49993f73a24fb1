package composition

import (
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

// conditionalFork adds conditions to the input of function-patch-and-transform, and keeps its apiVersion.
const conditionalFork = "conditional-patch-and-transform"

// isFork reports whether a step's Function is another program than the one whose input it takes, and is
// given fields that the original lacks. An image that only adds templates to the original is no fork.
func (c *Composition) isFork(s *stage, original *builtin) bool {
	repository, _ := splitPackage(c.around.Functions[s.Function].Package)
	isOther := repository != "" && !strings.HasSuffix(repository, original.name)
	if !isOther && !strings.Contains(s.Function, conditionalFork) {
		return false
	}
	_, problems := original.build(s.doc.Child(fieldpath.New("input")), c.around, "")
	return slices.ContainsFunc(problems, func(problem renderer.Problem) bool { return problem.Code == renderer.MisspeltKey })
}
