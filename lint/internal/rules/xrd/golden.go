package xrd

import (
	"errors"
	"io/fs"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var xrdGolden = &check.Rule{
	ID: "xrd/golden", Severity: lint.Error,
	Summary: "The XRD differs from the golden that --xrd names",
	Doc:     "A committed XRD shows reviewers each change of the API. It is compared by meaning, and a changed description is only a warning.",
	Remedy:  "if the change is intended, run the same check with --update",
	Hooks:   check.Hooks{Enabled: func(p *check.Pass) bool { return p.Options.XRDGolden != "" }, API: checkGolden},
}

const goldenHeader = "# Written by `cuegate check --xrd FILE --update`. Do not edit.\n"

func checkGolden(p *check.Pass) error {
	options := p.Options
	path, err := discover.Abs(options.XRDGolden)
	if err != nil {
		return err
	}
	golden, err := yamlfile.ReadFile(path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && !options.Seed:
		p.Report(lint.Finding{Message: "the golden XRD " + path + " does not exist", Remedy: "run the same check outside CI to write it, and commit it"})
		return nil
	case missing:
		if !options.Update {
			p.Report(lint.Finding{Place: source.Line(path, 1), Message: "this golden XRD was missing, and has been written", Remedy: "review it, and commit it"})
		}
		return writeGolden(p, path)
	case err != nil:
		return err
	}
	differences, err := p.XRD.Compare(golden)
	switch {
	case options.Update && (err != nil || len(differences) > 0):
		p.Report(lint.Finding{Severity: lint.Notice, Place: source.Line(path, 1), Message: "this golden XRD has been rewritten", Remedy: "review it, and commit it"})
		return writeGolden(p, path)
	case err != nil:
		placed := source.AsError(err, source.Line(path, 1))
		p.Reportf(placed.Place, "%s", placed.Message)
	}
	for _, d := range differences {
		f := lint.Finding{Place: d.Golden, Path: d.Path, Message: d.Message, Related: []lint.Related{{Place: d.Module, Message: "it is declared here"}}}
		if d.Wording {
			f.Severity = lint.Warning
		}
		p.Report(f)
	}
	return nil
}

func writeGolden(p *check.Pass, path string) error {
	data, err := p.XRD.YAML()
	if err != nil {
		return err
	}
	return source.WriteFile(path, append([]byte(goldenHeader), data...))
}
