package crds

import (
	_ "embed"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/memo"
)

//go:generate go -C ../../../e2e run ./owncrds ../internal/kube/crds/crossplane.jsonl

// crossplaneCRDs holds the schemas of Crossplane 2.3's own kinds (Apache-2.0), one CRD a line.
//
//go:embed crossplane.jsonl
var crossplaneCRDs string

var crossplaneKinds memo.Map[schema.GroupKind, *Definition]

// OfCrossplane returns the definition of one of Crossplane's own kinds, or nil. It has no place.
func OfCrossplane(kind schema.GroupKind) *Definition {
	if !strings.HasSuffix(kind.Group, ".crossplane.io") {
		return nil
	}
	return crossplaneKinds.Get(kind, func() *Definition {
		for line := range strings.Lines(crossplaneCRDs) {
			if !strings.Contains(line, fmt.Sprintf(`"group":%q`, kind.Group)) || !strings.Contains(line, fmt.Sprintf(`"kind":%q`, kind.Kind)) {
				continue
			}
			found, _ := FromJSON([]byte(line)) // a test reads every line
			if len(found) == 1 && found[0].CRD.Spec.Names.Kind == kind.Kind {
				return &Definition{CRD: found[0].CRD, Granted: true}
			}
		}
		return nil
	})
}
