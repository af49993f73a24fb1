package object

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var crdsUnpinned = &check.Rule{
	ID: "crds/unpinned", Severity: lint.Notice,
	Summary: "A package of CRDs is not locked to the digest of its tag",
	Doc:     "A tag is looked up once and then cached, so two machines may validate against different CRDs. With a digest they cannot. Under --refresh, a locked tag that has moved is reported too.",
	Remedy:  "run `cuegate check --fix` to lock it",
	Hooks:   check.Hooks{Module: checkPins},
}

func checkPins(p *check.Pass) error {
	if !slices.ContainsFunc(p.Seen(), func(o *simulate.Object) bool { return o.Kind.Status == apiserver.Custom }) {
		return nil
	}
	for i, reference := range p.Config.CRDs.Packages {
		tagged, locked, _ := strings.Cut(reference, "@")
		if locked != "" && !p.Options.Refresh {
			continue
		}
		// A package that no kind needed may be out of reach without harm.
		if digest, err := p.CurrentDigest(tagged); err == nil && digest != locked {
			at := p.Config.Place(fieldpath.New("crds", "packages").Index(i))
			p.Report(lint.Finding{
				Place: at, Message: fmt.Sprintf("%s is now %s, and is not locked to that digest", tagged, digest),
				Fix: finding.ReplaceOnLine(at, reference, tagged+"@"+digest),
			})
		}
	}
	return nil
}
