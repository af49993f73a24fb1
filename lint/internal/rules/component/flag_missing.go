package component

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var componentFlagMissing = &check.Rule{
	ID: "component/flag-missing", Severity: lint.Error,
	Summary: "A container's command line lacks a flag that its contract requires",
	Doc: "The command line is command plus args, where --name, -name and --name=value are one flag. A container that sets neither, or runs a shell script, gives a notice instead. " +
		"Where a later reconcile adds the flag, the finding is a warning.",
	Remedy: "add the flag to args",
	Hooks:  check.Hooks{Render: checkRequiredFlags},
}

func checkRequiredFlags(p *check.Pass, r *simulate.Render) {
	for _, d := range containerDemands(r) {
		if d.Args == nil {
			continue
		}
		line := imagecontract.ReadCommandLine(d.container.Field)
		lacking := slices.ContainsFunc(d.Args.Required, func(flag string) bool { return !line.Has(flag) })
		if why := whyUnseen(line); why != "" {
			if !r.Generated && (lacking || !line.Default && d.Args.Accepted != nil) {
				f := d.finding(commandLinePath(d.container), "flags", "%s, so its flags could not all be checked against %s", why, d.contract.Source)
				reportUnchecked(p, f, "give the program and its flags as command and args")
			}
			continue
		}
		for i, flag := range d.Args.Required {
			if name := imagecontract.FlagName(flag); name != "" && !line.Has(flag) {
				f := d.below(i, "args", "required").finding(commandLinePath(d.container), name, "needs the flag %s, says %s, and is not given it", flag, d.contract.Source)
				warnIfFixedLater(&f, d.container, func(later simulate.Container) bool { return imagecontract.ReadCommandLine(later.Field).Has(flag) })
				p.Report(f)
			}
		}
	}
}

func whyUnseen(line imagecontract.CommandLine) string {
	switch {
	case line.Default:
		return "runs the image's own command line"
	case line.Script:
		return "runs a shell script"
	case line.Partial:
		return "takes an argument from a variable"
	}
	return ""
}

func commandLinePath(c simulate.Container) fieldpath.Path {
	if len(c.Items("args")) == 0 && len(c.Items("command")) > 0 {
		return c.Path.Key("command")
	}
	return c.Path.Key("args")
}
