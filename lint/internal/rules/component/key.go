package component

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/producers"
)

var componentKey = &check.Rule{
	ID: "component/key", Severity: lint.Error,
	Summary: "A Secret or ConfigMap lacks a key that a component needs",
	Doc:     "The finding is on the producer. One that does not list its keys, such as an ExternalSecret with dataFrom, gives a notice instead.",
	Remedy:  "add the key to the object that creates it",
	Hooks:   check.Hooks{Relational: true, Render: checkRequiredKeys},
}

func checkRequiredKeys(p *check.Pass, r *simulate.Render) {
	for _, d := range objectDemands(r) {
		if !d.supply.Exists() {
			continue
		}
		for _, key := range d.keysThatAre(producers.Missing) {
			p.Report(aboutProducer(p, d, key, "%s has no key %q, which %s asks for", d, key, d.contract.Source))
		}
		// With --live, the cluster is asked for the keys of what is declared.
		if unknown := d.keysThatAre(producers.Possible); len(unknown) > 0 && !r.Generated && (!check.IsLive(p) || d.creator().Declared == nil) {
			keys := strings.Join(unknown, ", ")
			f := aboutProducer(p, d, keys, "the keys of %s are not listed, so it was not checked for %s, which %s asks for", d, keys, d.contract.Source)
			reportUnchecked(p, f, "name the keys in the producer, where it allows that")
		}
	}
}

// creator returns the producer that makes an object which exists.
func (d objectDemand) creator() producers.Producer {
	return d.supply.Producers[slices.IndexFunc(d.supply.Producers, func(p producers.Producer) bool { return p.Creates })]
}

func aboutProducer(p *check.Pass, d objectDemand, keys, format string, args ...any) lint.Finding {
	f := d.finding(d.container.Path, "", "")
	switch creator := d.creator(); {
	case creator.Object != nil:
		f = finding.About(creator.Object, creator.KeysPath, "")
	case creator.Declared != nil:
		f = lint.Finding{Place: p.Contracts().Requires.Place(creator.Declared.Path.Key("keys"))}
	}
	f.Message, f.Cause, f.Related = fmt.Sprintf(format, args...), d.String()+keys, d.related()
	if c := d.container; c.Object != nil {
		f.Related = append(f.Related, lint.Related{Place: c.Object.Place(c.Path), Message: "this container needs it"})
	}
	return f
}
