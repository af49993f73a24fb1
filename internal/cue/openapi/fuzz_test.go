package openapi_test

import (
	"math/rand/v2"
	"net/netip"
	"regexp"
	"testing"

	"cuelang.org/go/cue"
	"github.com/google/go-cmp/cmp"

	"github.com/cuegate/cuegate/internal/cue/definition"
	"github.com/cuegate/cuegate/internal/cue/openapi"
	"github.com/cuegate/cuegate/internal/testing/schematest"
)

var specPath = cue.ParsePath("#Spec")

// Any #Spec gives the same answer twice, and one with no error gives a CRD that is structural.
func FuzzTranslate(f *testing.F) {
	for _, c := range schematest.Cases {
		f.Add(c.Field, c.Definitions)
	}
	f.Fuzz(func(t *testing.T, fields, definitions string) {
		m, err := schematest.Compile("Sample", fields, definitions)
		if err != nil {
			return
		}
		d, problems := definition.FromModule(m.Value, ownAll)
		again, problemsAgain := definition.FromModule(m.Value, ownAll)
		if diff := cmp.Diff(problems, problemsAgain); diff != "" {
			t.Fatal(diff)
		}
		if d == nil {
			return
		}
		if diff := cmp.Diff(d.CRD, again.CRD); diff != "" {
			t.Fatal(diff)
		}
		for _, p := range d.Validate() {
			if regexp.MustCompile(`structural|must not be empty for`).MatchString(p.Message) {
				t.Fatalf("%+v", p)
			}
		}
	})
}

func TestAddressPatternsAgreeWithTheParser(t *testing.T) {
	m, err := schematest.Compile("Sample", "v4: net.IPv4, v6: net.IPv6, ip: net.IP, cidr: net.IPCIDR", "")
	if err != nil {
		t.Fatal(err)
	}
	patterns := map[string]*regexp.Regexp{}
	for name, field := range openapi.Spec(m.Value.LookupPath(specPath), openapi.Module{Own: ownAll}).Schema.Properties {
		patterns[name] = regexp.MustCompile(field.Pattern)
	}
	pieces := []string{"1:", "1:", "1:2:3:", "fFfF:", ":", "::", "0", "00000", "1.2.3.4", "255.0.10.", "256", "01", "/8", "/32", "/33", "/128", "/129", "%e"}
	random := rand.New(rand.NewPCG(1, 2))
	valid := map[string]int{}
	for range 50000 {
		var text string
		for range 1 + random.IntN(7) {
			text += pieces[random.IntN(len(pieces))]
		}
		addr, _ := netip.ParseAddr(text)
		prefix, _ := netip.ParsePrefix(text)
		for name, want := range map[string]bool{"v4": addr.Is4(), "v6": addr.Is6(), "ip": addr.IsValid(), "cidr": prefix.IsValid()} {
			if patterns[name].MatchString(text) != want {
				t.Fatalf("%s: %q is valid: %v, but the pattern says otherwise", name, text, want)
			}
			if want {
				valid[name]++
			}
		}
	}
	if len(valid) != len(patterns) {
		t.Errorf("the sample lacks valid addresses: %v", valid)
	}
}
