package patches

import (
	"fmt"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer/composition/patch"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

// libraryRules has the library's rule for the kinds whose health function-auto-ready knows.
var libraryRules = map[string]string{
	"ConfigMap": "#Exists", "Namespace": "#Exists", "Secret": "#Exists", "ServiceAccount": "#Exists", "Service": "#Exists",
	"Deployment": "#Deployment", "StatefulSet": "#StatefulSet", "DaemonSet": "#DaemonSet", "Job": "#Job",
	"PersistentVolumeClaim": "#Claim", "Ingress": "#LoadBalancer",
}

// libraryRule returns the rule that takes the place of function-auto-ready's health check, or "".
func (t *translator) libraryRule(r *resource) string {
	if t.autoReady == nil || !t.autoReady.HasHealthCheck(r.Base) {
		return ""
	}
	kind := fieldpath.Text(r.Base, "kind")
	rule := libraryRules[kind]
	if fieldpath.Text(r.Base, "spec", "type") == "LoadBalancer" {
		rule = "#LoadBalancer"
	}
	if rule == "" || len(r.Checks) > 0 {
		t.lose(r.Place, "function-auto-ready's health check of the %s %q", kind, r.Name)
		return ""
	}
	return rule
}

// hint returns the expression for a resource's readiness.
func (t *translator) hint(r *resource, waits bool) string {
	var clauses, ways []string
	for _, check := range r.Checks {
		clause, err := checkClause(r.Name, check)
		if err != nil {
			t.lose(r.Place, "a readiness check of %q: %v", r.Name, err)
			continue
		}
		clauses = append(clauses, clause)
	}
	if len(clauses) > 0 {
		ways = append(ways, strings.Join(clauses, " "))
	}
	if len(r.Checks) == 0 || t.autoReady != nil {
		ways = append(ways, conditionClause(r.Name, "Ready", "True"))
	}
	var elements []string
	if waits {
		elements = append(elements, `if Waiting {"NotReady"}`)
	}
	for _, way := range distinct(ways) {
		elements = append(elements, way+` {"Ready"}`)
	}
	return cuetext.List(append(elements, `"NotReady"`)) + "[0]"
}

// checkClause returns the clauses of a comprehension that yields if a check passes.
func checkClause(resource string, check patch.ReadinessCheck) (string, error) {
	switch check.Type {
	case "None":
		return "if " + observed(resource, nil).when, nil
	case "MatchCondition":
		return conditionClause(resource, check.MatchCondition.Type, check.MatchCondition.Status), nil
	}
	path, err := parsePath(check.FieldPath)
	if err != nil {
		return "", err
	}
	field := observed(resource, path)
	wanted := map[string]any{"MatchTrue": true, "MatchFalse": false, "MatchString": check.MatchString, "MatchInteger": check.MatchInteger}[check.Type]
	if wanted == nil {
		return "if " + field.when, nil
	}
	return "if " + exists("("+field.expr+" & "+cuetext.Data(wanted)+")"), nil
}

func conditionClause(resource, conditionType, status string) string {
	conditions := observed(resource, fieldpath.New("status", "conditions"))
	return fmt.Sprintf("for c in *%s | [] if c.type == %s && c.status == %s", conditions.expr, cuetext.Quote(conditionType), cuetext.Quote(status))
}
