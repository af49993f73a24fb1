// Package live holds the rules on what the kubeconfig's cluster says.
package live

import "github.com/cuegate/cuegate/lint/internal/check"

// Rules lists the family.
var Rules = []*check.Rule{
	liveRefused,
	liveWarning,
	liveRequires,
	liveUnchecked,
}
