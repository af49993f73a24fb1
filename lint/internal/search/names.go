package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// Crossplane makes a composite's name a label value, so its CRD admits no longer one.
const longestName = 63

func nameOfLength(n int64) string { return strings.Repeat("acmeblue", longestName/8+1)[:n] }

// tryNames renders a spec under the names that the API server admits and few authors think of.
func (s *searcher) tryNames(rich *trial) {
	longest := cmp.Or(s.XRD.API.MaxNameLength, longestName)
	names := []string{nameOfLength(longest), "a.b.c", "1a"}
	// A transform that rewrites awkward names passes on those at the edge of its test.
	for _, n := range s.hints.Of("name").Numbers {
		if n > 8 && n < float64(longest) {
			names = append(names, nameOfLength(int64(n)))
		}
	}
	for _, text := range specgen.HintedTexts(s.hints, "name") {
		if len(text) > 8 && len(validation.IsDNS1123Subdomain(text)) == 0 {
			names = append(names, text)
		}
	}
	const most = 7
	var all []input
	for i, name := range names {
		if int64(len(name)) <= longest && len(all) < most && !slices.Contains(names[:i], name) {
			all = append(all, input{row: rich.row, name: name})
		}
	}
	s.tryAll(all)
	s.explainRest()
}

func nameCondition(name string) string {
	if len(name) > 8 {
		return fmt.Sprintf("the composite's name has %d characters", len(name))
	}
	return fmt.Sprintf("the composite is named %q", name)
}

// narrowName finds the longest name that works, where length is the trouble.
func (w *witness) narrowName() remedy {
	fails := func(n int64) bool { return w.try(input{row: w.row, name: nameOfLength(n)}).fault(w.id) != nil }
	if length := int64(len(w.name)); length > 8 && fails(length) && !fails(1) {
		good, bad := bisect(1, length, fails)
		w.name = nameOfLength(bad)
		return remedy{Remedy: renderer.Remedy{Kind: renderer.MaxNameLength, Value: fmt.Sprint(good)}, closes: true}
	}
	return remedy{Remedy: renderer.Remedy{Kind: renderer.DeriveName}, closes: true}
}
