package dependency

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var dependencyMissing = &check.Rule{
	ID: "dependency/missing", Severity: lint.Warning,
	Summary: "None of the module's dependencies defines a kind that it composes",
	Doc: "The release then installs cleanly, and Crossplane applies nothing for an XR until someone installs the kind. " +
		"The rule is for modules whose #Requires has providers or configurations. It counts what those depend on, and the repository's modules that this one nests. " +
		"It is a notice where a package cannot be read.",
	Remedy:      "add its package to #Requires.providers or configurations or, if it is installed some other way, the kind to #Requires.crds",
	FollowsFrom: []string{dependencyInvalid.ID},
	Hooks:       check.Hooks{Module: checkSupplied},
}

func checkSupplied(p *check.Pass) error {
	if len(p.DeclaredPackages()) == 0 || len(p.Causes()) > 0 {
		return nil
	}
	for _, o := range p.CustomObjects() {
		if isInstalledElsewhere(p, o.GroupKind) {
			continue
		}
		switch supplied, unread := p.Supplies(o.GroupKind); {
		case supplied:
		case len(unread) == 0:
			f := finding.About(o, fieldpath.New("kind"), "no package in #Requires defines %s, so a cluster may lack it", o.GroupKind)
			f.Cause = o.GroupKind.String()
			p.Report(f)
		case o.Kind.Status != apiserver.Unknown: // object/unchecked names the package otherwise
			p.Report(lint.Finding{
				Severity: lint.Notice, Place: unread[0].Place,
				Message: "it was not checked whether this package defines the kinds that the module composes: " + unread[0].Message,
				Remedy:  "run the check once where its registry can be reached",
			})
		}
	}
	return nil
}

func isInstalledElsewhere(p *check.Pass, kind schema.GroupKind) bool {
	_, _, declared := p.Declared(kind)
	return declared || slices.ContainsFunc(p.Renderer.Declarations().Requires.CRDs, func(crd contract.RequiredCRD) bool {
		return crd.Group == kind.Group && crd.Kind == kind.Kind
	})
}
