package search

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// Crossplane makes a composite's name a label value, so its CRD admits no longer one.
const longestName = 63

func nameOfLength(n int64) string { return strings.Repeat("acmeblue", longestName/8+1)[:n] }

// tryNames renders a spec under the names that the API server admits and few authors think of.
// Without all, it tries only the longest.
func (s *searcher) tryNames(rich *trial, all bool) {
	longest := cmp.Or(s.XRD.API.MaxNameLength, longestName)
	if !all {
		s.try(input{row: rich.row, name: nameOfLength(longest)})
		s.explainRest()
		return
	}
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
	const maxNames = 7
	var named []input
	for i, name := range names {
		if int64(len(name)) <= longest && len(named) < maxNames && !slices.Contains(names[:i], name) {
			named = append(named, input{row: rich.row, name: name})
		}
	}
	s.tryAll(named)
	s.explainRest()
}

func nameCondition(name string) string {
	if len(name) > 8 {
		return fmt.Sprintf("the XR's name has %d characters", len(name))
	}
	return fmt.Sprintf("the XR is named %q", name)
}

// narrowName finds the longest name that works, where length is the trouble.
func (w *witness) narrowName() remedy {
	fails := func(n int64) bool { return w.try(input{row: w.row, name: nameOfLength(n)}).fault(w.id) != nil }
	deriving := remedy{Remedy: renderer.Remedy{Kind: renderer.DeriveName}, closes: true}
	length := int64(len(w.name))
	if length <= 8 || !fails(length) {
		return deriving
	}
	// Of the lines that a name is too long for, only the one that takes least needs its limit.
	for _, found := range w.order {
		limit, _ := strconv.ParseInt(found.remedy.Value, 10, 64)
		if found.remedy.Kind == renderer.MaxNameLength && !fails(limit) {
			return found.remedy
		}
	}
	good, bad := bisect(0, length, likelyLengths(w.fault(), length), fails)
	if good == 0 {
		return deriving
	}
	w.name = nameOfLength(bad)
	return remedy{Remedy: renderer.Remedy{Kind: renderer.MaxNameLength, Value: fmt.Sprint(good)}, closes: true}
}
