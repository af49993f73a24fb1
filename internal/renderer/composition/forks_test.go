package composition

import "testing"

func TestAForkMayTakeMoreFields(t *testing.T) {
	const input = "apiVersion: pt.fn.crossplane.io/v1beta1\nkind: Resources\nresources: [{name: a, base: {apiVersion: v1, kind: ConfigMap}"
	for name, c := range map[string]struct {
		function, image, field string
		problems, skipped      int
	}{
		"the original":             {"patch", "example.com/mirror/function-patch-and-transform:v1", ", condition: x", 1, 0},
		"another image":            {"patch", "example.com/acme/patcher:v1", ", condition: x", 0, 1},
		"another with plain input": {"patch", "example.com/acme/patcher:v1", "", 0, 0},
		"a fork by its name":       {"function-conditional-patch-and-transform", "", ", condition: x", 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			var installed Function
			installed.Package = c.image
			s := parse(t, "composition.yaml", pipelineText(stepText("patch", c.function, input+c.field+"}]")), Surroundings{Functions: map[string]Function{c.function: installed}})
			if len(s.Problems()) != c.problems || len(s.SkippedSteps()) != c.skipped {
				t.Errorf("the problems are %v, and the skipped steps %v", s.Problems(), s.SkippedSteps())
			}
		})
	}
}
