package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/lint"
)

func TestOneChangeToManyObjectsIsShownOnce(t *testing.T) {
	tag := lint.FieldChange{Path: "spec.forProvider.tags.team", New: `"data"`}
	changes := &lint.Changes{State: "changed", Bump: "major"}
	for i := range 16 {
		changes.Objects = append(changes.Objects, lint.ObjectChange{Action: "changed", Resource: fmt.Sprint("subnet", i), Kind: "Subnet", Fields: []lint.FieldChange{tag}})
	}
	moved := &changes.Objects[15]
	moved.Fields = append(moved.Fields, lint.FieldChange{Path: "spec.forProvider.region", Old: `"a"`, New: `"b"`})
	moved.Risk = lint.Stranded
	changes.Objects = append(changes.Objects, lint.ObjectChange{Action: "deleted", Resource: "db", Kind: "Database", Risk: lint.Destroyed})
	r := &lint.Report{
		Findings: []lint.Finding{{Rule: "a/b", Severity: lint.Error, Message: "a finding"}},
		Modules:  []lint.ModuleReport{{Dir: "net", Objects: 3, Unchecked: 2, Changes: changes}},
	}
	var text strings.Builder
	if err := WriteChanges(&text, r, Options{}); err != nil {
		t.Fatal(err)
	}
	for printed, inOrder := range map[string][]string{
		text.String():          {"destroyed: Database", "left behind: Subnet", "changed 16 Subnet objects", "and 11 more", "tags.team", `changed Subnet (resource "subnet15")`, "region"},
		Markdown(r, Options{}): {"2 objects not checked", "**destroyed:** Database", "**left behind:** Subnet", "a finding", "**changed** 16 Subnet objects", "tags.team", "region"},
	} {
		rest := printed
		for _, want := range inOrder {
			var found bool
			if _, rest, found = strings.Cut(rest, want); !found {
				t.Fatalf("%q is missing or out of order in\n%s", want, printed)
			}
		}
		if n := strings.Count(printed, "tags.team"); n != 1 {
			t.Errorf("the tag is shown %d times in\n%s", n, printed)
		}
	}
}
