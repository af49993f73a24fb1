package report

import (
	"io"
	"strings"

	"github.com/cuegate/cuegate/lint"
)

// WriteCoverage prints, as text, what no fixture exercises in each module that was measured.
func WriteCoverage(w io.Writer, r *lint.Report, opts Options) error {
	t := &terminal{color: opts.Color}
	for _, m := range r.Modules {
		if m.Coverage == nil {
			continue
		}
		name := t.paint(bold, Plain(moduleName(m)))
		gaps := coverageGaps(m.Coverage)
		if len(gaps) == 0 {
			t.linef("%s: the fixtures exercise every resource, field and enum value", name)
			continue
		}
		t.linef("%s: no fixture exercises", name)
		for _, gap := range gaps {
			t.linef("  %s: %s", gap.kind, Plain(strings.Join(gap.names, ", ")))
		}
	}
	return t.flush(w)
}

type coverageGap struct {
	kind  string
	names []string
}

func coverageGaps(c *lint.Coverage) []coverageGap {
	var gaps []coverageGap
	for _, gap := range []coverageGap{{"resources", c.Resources}, {"fields", c.Fields}, {"enum values", c.EnumValues}} {
		if len(gap.names) > 0 {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}
