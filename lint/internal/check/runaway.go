package check

import (
	"strings"

	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer/loader"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/worker/watchdog"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/search"
)

const ruleRunaway = "render/runaway"

// maxAttempts bounds the processes that one module may use up.
const maxAttempts = 4

// attempt does a job in a worker. After a runaway it starts again without that evaluation, so that
// the module keeps its other findings.
func (d *driver) attempt(j job) (outcome, error) {
	for range maxAttempts {
		o, err := d.pool.do(d.ctx, d.setting, j)
		if err != nil || len(o.Runaways) == 0 || d.ctx.Err() != nil {
			o.Record.Volatile = o.Record.Volatile || len(j.Runaways) > 0
			return o, err
		}
		first := o.Runaways[0]
		if first.Key == "" && first.Reason == crashed && !j.Trace {
			j.Trace = true
			continue
		}
		j.Runaways = append(j.Runaways, o.Runaways...)
		if first.Key == "" {
			break // there is nothing to leave out
		}
	}
	return d.giveUp(j, j.Runaways), nil
}

// giveUp returns the outcome of a job that was never finished.
func (d *driver) giveUp(j job, runaways []watchdog.Runaway) outcome {
	o := outcome{Record: source.Record{Volatile: true}}
	if j.Kind == removedJob {
		o.Errors = []jobError{{Text: "cannot tell which APIs the change removes: " + runaways[0].Error()}}
	}
	if j.Kind != checkJob {
		return o
	}
	r := result{summary: lint.ModuleReport{Dir: j.Target.Dir, IsComposition: j.Target.Format == discover.Composition}}
	for _, runaway := range runaways {
		f := runawayFinding(runaway)
		if !source.Within(f.File, j.Target.Dir) {
			f.Place = loader.Top(j.Target)
		}
		// Its secrets are not known, so no line is shown.
		f.Sensitive = true
		f.Severity = lint.Error
		f.Message += ", so the API was not checked"
		r.findings = append(r.findings, f)
	}
	c := &checker{run: simulate.NewRun(d.ctx, d.setting.Root, d.setting.Options, nil)}
	o.add(c.finish(r, &secrets.Set{}))
	return o
}

// searchRanAway reports whether the search has cost as many attempts as it may.
func searchRanAway(runaways []watchdog.Runaway, dir string) bool {
	causes := map[string]bool{}
	for _, runaway := range runaways {
		if runaway.Owner != dir {
			continue
		}
		if !runaway.Generated && runaway.Fixture != "" || runaway.Generated && len(runaway.Large) == 0 {
			return true // nothing tells which other inputs would do the same
		}
		if runaway.Generated {
			causes[runaway.Place.String()] = true
		}
	}
	return len(causes) > 1
}

// runawayFindings reports the evaluations of a module that this attempt has left out.
func (c *checker) runawayFindings(m *simulate.Module) []lint.Finding {
	var findings []lint.Finding
	for _, runaway := range c.runaways {
		if runaway.Owner == m.Dir {
			findings = append(findings, runawayFinding(runaway))
		}
	}
	if len(findings) > 0 && searchRanAway(c.runaways, m.Dir) && !c.run.Options.FixturesOnly {
		findings = append(findings, lint.Finding{
			Rule: search.RuleIncomplete, Severity: lint.Notice, Place: m.Top, Remedy: "fix the render that exceeds the limit, and check again",
			Message: "no other input was generated, since a render exceeds a limit",
		})
	}
	return findings
}

func runawayFinding(runaway watchdog.Runaway) lint.Finding {
	f := lint.Finding{
		Rule: ruleRunaway, Severity: lint.Error, Place: runaway.Place, Fixture: runaway.Fixture, Spec: runaway.Spec,
		Message: runaway.Error(), Cause: runaway.Fixture,
		Remedy: "limit the list or loop that grows with the input, or raise --timeout or --max-memory",
	}
	if runaway.Generated {
		f.Cause = "generated"
	}
	if runaway.Unbounded {
		f.Severity = lint.Warning
		f.Remedy = "give " + strings.Join(runaway.Large, " and ") + " a maximum"
	}
	return f
}
