package component

import (
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var componentFlagUnknown = &check.Rule{
	ID: "component/flag-unknown", Severity: lint.Error,
	Summary: "A container is given a flag that its contract does not accept",
	Doc:     "A program exits on a flag that it does not know, so this catches one that was removed in the version just pinned. It applies where the contract has args.accepted.",
	Remedy:  "remove the flag, or run a version of the image that has it",
	Hooks:   check.Hooks{Render: checkAcceptedFlags},
}

func checkAcceptedFlags(p *check.Pass, r *simulate.Render) {
	for _, d := range containerDemands(r) {
		if d.Args == nil || d.Args.Accepted == nil {
			continue
		}
		accepted := imagecontract.FlagNames(d.Args.Accepted)
		c := d.container
		for _, flag := range imagecontract.ReadCommandLine(c.Field).Flags {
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
