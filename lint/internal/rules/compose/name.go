package compose

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var composeName = &check.Rule{
	ID: "compose/name", Severity: lint.Error,
	Summary: "Crossplane rejects an object's name or its resource key",
	Doc: "Whatever the kind, a name must be a DNS subdomain, with colons allowed in RBAC; otherwise nothing is applied. An empty resource key " +
		"leaves the XR stuck. A name that is not a string is replaced by a generated one, which is a warning.",
	Remedy: "use at most 253 lower-case letters, digits, - and ., and start and end with a letter or a digit",
	Hooks:  check.Hooks{Object: checkName},
}

func checkName(p *check.Pass, o *simulate.Object) {
	if o.Key == "" {
		p.Report(lint.Finding{Place: o.KeyPlace(), Message: "a resource key is the empty string: Crossplane creates the object once, and is then stuck", Remedy: "give the resource a key"})
	}
	written, _ := compose.NamePath.Get(o.Body)
	name, isText := written.(string)
	if !isText && written != nil {
		f := finding.About(o, compose.NamePath, "its name is %s, so Crossplane ignores it and generates one", apply.TypeName(written))
		f.Severity, f.Remedy = lint.Warning, p.Say(`make it a string: "\(x)"`, "make it a string: put it in quotes, or pipe it through `quote`")
		p.Report(f)
	}
	if !compose.ValidName(o.GroupKind, o.Name()) {
		at := compose.NamePath
		if name == "" {
			at = fieldpath.New("metadata", "generateName")
		}
		f := finding.About(o, at, "the name %q is not a DNS subdomain, so Crossplane applies nothing", o.Name())
		if len(o.Name()) > validation.DNS1123SubdomainMaxLength {
			f = finding.About(o, at, "its name has %d characters, so Crossplane applies nothing", len(o.Name()))
		}
		f.Constraint = finding.ConstraintFor(apply.Problem{Form: apply.Subdomain})
		p.Report(f)
	}
}
