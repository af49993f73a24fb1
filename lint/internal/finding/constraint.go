package finding

import (
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
)

var constraints = map[apply.Form]renderer.Remedy{
	apply.ServiceName:   pattern(`^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`),
	apply.DNSLabel:      pattern(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`),
	apply.Subdomain:     pattern(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`),
	apply.LabelText:     pattern(`^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`),
	apply.QualifiedName: pattern(`^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`),
	apply.ConfigKey:     pattern(`^[A-Za-z0-9][-A-Za-z0-9_.]{0,252}$`),
	apply.Quantity:      pattern(`^[0-9]+(\.[0-9]+)?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$`),
	apply.CIDR:          {Kind: renderer.CIDR},
	apply.IPAddress:     {Kind: renderer.IPAddress},
}

func pattern(expression string) renderer.Remedy {
	return renderer.Remedy{Kind: renderer.Pattern, Value: expression}
}

// ConstraintFor returns a value for lint.Finding.Constraint that keeps out the text that was refused.
func ConstraintFor(problem apply.Problem) renderer.Remedy {
	if problem.Class == apply.DuplicateKey {
		return renderer.Remedy{Kind: renderer.Exclude}
	}
	return constraints[problem.Form]
}

// NamePatterns returns the patterns of names, for text that must suit several fields. The strictest is last.
func NamePatterns() []renderer.Remedy {
	return []renderer.Remedy{constraints[apply.DNSLabel], constraints[apply.ServiceName]}
}
