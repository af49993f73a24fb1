package check

import (
	"path/filepath"
	"strings"

	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/lint"
)

// finisher makes one module's result fit to print, to store and to send to another process.
type finisher struct {
	root    string
	secrets *secrets.Set
	files   files
	// fixing keeps the fixes that hold a secret: they are applied, not printed.
	fixing bool
}

// finish returns a result that holds no secret and no absolute path, and has its excerpts.
// Every result passes through it exactly once.
func (c *checker) finish(r result, known *secrets.Set) result {
	f := finisher{root: c.run.Root, secrets: known, files: files{}, fixing: c.run.Options.Fixing}
	known.IncludeLazily(c.ruleWords)
	f.summary(&r.summary)
	r.findings = oneForEachCause(oneForEachAbsence(r.findings))
	for i := range r.findings {
		f.finding(&r.findings[i])
	}
	for i, err := range r.errs {
		if text := known.Scrub(err.Error()); text != err.Error() {
			r.errs[i] = newJobError(text, err)
		}
	}
	return r
}

// ruleWords keeps a password such as "required" from blotting out the words of a message.
func (c *checker) ruleWords() *secrets.Set {
	words := &secrets.Set{}
	for _, rule := range c.rules {
		words.AddProse(rule.Summary + " " + rule.Doc + " " + rule.Remedy)
	}
	return words
}

func (f finisher) summary(summary *lint.ModuleReport) {
	summary.Dir = relative(f.root, summary.Dir)
	for i, path := range summary.Added {
		summary.Added[i] = relative(f.root, path)
	}
	for i, fixture := range summary.Results {
		summary.Results[i].Description = f.secrets.Scrub(fixture.Description)
	}
	if summary.Coverage != nil {
		for i, key := range summary.Coverage.Resources {
			summary.Coverage.Resources[i] = f.secrets.Scrub(key)
		}
	}
	if summary.Changes == nil {
		return
	}
	for n := range summary.Changes.Objects {
		object := &summary.Changes.Objects[n]
		object.Resource = f.secrets.Scrub(object.Resource)
		object.Name = f.secrets.Scrub(object.Name)
		for i, field := range object.Fields {
			object.Fields[i].Path = f.secrets.Scrub(field.Path)
			object.Fields[i].Old = f.text(field.Old)
			object.Fields[i].New = f.text(field.New)
		}
	}
	for i, change := range summary.Changes.API {
		summary.Changes.API[i].Description = f.text(change.Description)
	}
}

func (f finisher) finding(finding *lint.Finding) {
	finding.Problem = nil
	finding.Absent = ""
	finding.Constraint = renderer.Remedy{}
	finding.Cause = f.text(finding.Cause)
	finding.Message = f.text(finding.Message)
	finding.Remedy = f.text(finding.Remedy)
	finding.Spec = f.secrets.Scrub(finding.Spec)
	finding.Resource = f.secrets.Scrub(finding.Resource)
	finding.Path = f.secrets.Scrub(finding.Path)

	file := f.files.read(finding.File)
	finding.Place = file.complete(finding.Place)
	if finding.Line <= len(file.lines) && !f.hides(finding, finding.Line) {
		finding.Excerpt = file.lines[finding.Line-1]
	}
	if fix := finding.Fix; fix != nil && !f.fixing {
		isSecret := f.secrets.Holds(fix.Text)
		for line := fix.Line; line <= fix.EndLine && !isSecret; line++ {
			isSecret = f.hides(finding, line)
		}
		if isSecret {
			finding.Fix = nil
		}
	}
	finding.Related = f.related(finding)
	finding.File = relative(f.root, finding.File)
}

// hides reports whether a line of a finding's file may hold a secret.
func (f finisher) hides(finding *lint.Finding, line int) bool {
	file := f.files.read(finding.File)
	if finding.Sensitive {
		return true
	}
	if line < 1 || line > len(file.lines) {
		return false
	}
	hides, known := f.secrets.HidesLine(finding.File, line)
	if !known {
		hides = file.scan().Hides(line)
	}
	return hides || f.secrets.Holds(file.lines[line-1])
}

func (f finisher) related(finding *lint.Finding) []lint.Related {
	related := []lint.Related{}
	for _, other := range finding.Related {
		if other.IsZero() || other.File == finding.File && other.Line == finding.Line {
			continue
		}
		other.Place = f.files.read(other.File).complete(other.Place)
		other.File = relative(f.root, other.File)
		other.Message = f.text(other.Message)
		related = append(related, other)
	}
	return related
}

// text makes text the same on every machine, and fit to print.
func (f finisher) text(text string) string {
	if f.root != filepath.Dir(f.root) {
		text = strings.ReplaceAll(text, f.root+string(filepath.Separator), "")
	}
	return f.secrets.Scrub(text)
}

func (c *checker) relative(path string) string { return relative(c.run.Root, path) }

func relative(root, path string) string {
	if rel, err := filepath.Rel(root, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}
