package rules

import (
	"github.com/cuegate/cuegate/internal/check"
	"github.com/cuegate/cuegate/internal/component"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/internal/suggest"
	"github.com/cuegate/cuegate/lint"
)

var componentFlagUnknown = &check.Rule{
	ID: "component/flag-unknown", Severity: lint.Error,
	Summary: "A container is given a flag that its contract does not accept",
	Doc:     "A program exits on a flag that it does not know, so this catches one that was removed in the version just pinned. It applies where the contract has args.accepted.",
	Remedy:  "remove the flag, or run a version of the image that has it",
	Hooks:   check.Hooks{Render: checkAcceptedFlags},
}

func checkAcceptedFlags(p *check.Pass, r *stage.Render) {
	for _, d := range containerDemands(r) {
		if d.Args == nil || d.Args.Accepted == nil {
			continue
		}
		accepted, c := component.FlagNames(d.Args.Accepted), d.container
		for _, flag := range component.ReadCommandLine(c.Field).Flags {
			if flag.Among(accepted) {
				continue
			}
			f := d.finding(flag.Path, flag.Text, "is given the flag %s, which %s does not accept%s", flag.Text, d.contract.Source, suggest.DidYouMean(flag.Text, d.Args.Accepted))
			if flag.Joined {
				f = d.finding(flag.Path, flag.Text, "is given %s and more in one argument, which %s does not accept as a flag", flag.Text, d.contract.Source)
				f.Remedy = "join the flag and its value with =, or make them two arguments"
			}
			f.Related = []lint.Related{
				{Place: d.contract.Place(d.entry.Key("args", "accepted")), Message: "the accepted flags are listed here"},
				{Place: c.Object.Place(c.Path.Key("image")), Message: "the image is set here"},
			}
			p.Report(f)
		}
	}
}
