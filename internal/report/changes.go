package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/cuegate/cuegate/lint"
)

// WriteChanges prints, as text, what a change does to each module's API and objects.
func WriteChanges(w io.Writer, r *lint.Report, opts Options) error {
	t := &terminal{color: opts.Color}
	changed := Changed(r)
	for i, m := range changed {
		if i > 0 {
			t.linef("")
		}
		t.linef("%s: %s", t.paint(bold, Plain(moduleName(m))), stateText(m.Changes))
		if slices.ContainsFunc(m.Changes.Objects, func(object lint.ObjectChange) bool { return object.Risk != "" }) {
			t.linef("  At risk")
		}
		for _, risk := range lint.Risks {
			for _, objects := range atRisk(m.Changes, risk) {
				t.linef("    %s %s", t.paint(red, riskTexts[risk]+":"), Plain(objectsText(objects)))
			}
		}
		if len(m.Changes.API) > 0 {
			t.linef("  API")
		}
		for _, change := range m.Changes.API {
			mark := ""
			if change.Breaking {
				mark = " " + t.paint(red, "(breaking)")
			}
			t.linef("    %s%s", Plain(apiText(change)), mark)
		}
		if len(m.Changes.Objects) > 0 {
			t.linef("  Objects")
		}
		for _, g := range groups(m.Changes.Objects) {
			t.linef("    %s %s", t.paint(actionStyles[g.action], g.action), Plain(objectsText(g.objects)))
			for _, line := range diffLines(g.fields) {
				t.linef("      %s", t.paint(diffStyles[line[0]], line))
			}
		}
	}
	if len(changed) == 0 {
		t.linef("No changes to APIs or objects in %s.", countModules(r))
	}
	return t.flush(w)
}

var (
	actionStyles = map[string]style{"created": green, "changed": yellow, "deleted": red}
	diffStyles   = map[byte]style{'+': green, '-': red}
)

// Changed returns the modules that were reviewed against a base and differ from it.
func Changed(r *lint.Report) []lint.ModuleReport {
	var changed []lint.ModuleReport
	for _, m := range r.Modules {
		if m.Changes != nil && m.Changes.State != "unchanged" {
			changed = append(changed, m)
		}
	}
	return changed
}

func moduleName(m lint.ModuleReport) string {
	if m.Module == "" {
		return m.Dir
	}
	return fmt.Sprintf("%s (%s)", m.Module, m.Dir)
}

func stateText(c *lint.Changes) string {
	if c.Bump == "" || c.Bump == "none" {
		return c.State
	}
	return fmt.Sprintf("%s, needs a %s version", c.State, c.Bump)
}

func apiText(change lint.APIChange) string {
	if change.Path == "" {
		return change.Description
	}
	return change.Path + ": " + change.Description
}

func objectText(object lint.ObjectChange) string {
	text := cmp.Or(object.Kind, "an object of unknown kind")
	if object.Name != "" {
		text += fmt.Sprintf(" %q", object.Name)
	}
	text += fmt.Sprintf(" (resource %q", object.Resource)
	if object.Fixture != "" {
		text += fmt.Sprintf(", fixture %q", object.Fixture)
	}
	return text + ")"
}

// diffLines returns changed fields as plain lines that start with "-" or "+".
func diffLines(fields []lint.FieldChange) []string {
	var lines []string
	for _, field := range fields {
		if field.Old != "" {
			lines = append(lines, Plain("- "+field.Path+": "+field.Old))
		}
		if field.New != "" {
			lines = append(lines, Plain("+ "+field.Path+": "+field.New))
		}
	}
	return lines
}
