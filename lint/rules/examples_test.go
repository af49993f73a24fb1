package rules_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

var update = flag.Bool("update", false, "rewrite examples.json")

// TestTheExamplesAreCurrent runs each rule's example, and compares it with what `cuegate rules` shows.
func TestTheExamplesAreCurrent(t *testing.T) {
	const file = "examples.json"
	stored := map[string]lint.Example{}
	for _, rule := range rules.All() {
		if rule.Example != nil {
			stored[rule.ID] = *rule.Example
		}
	}
	t.Cleanup(func() {
		if !*update {
			return
		}
		if err := os.WriteFile(file, asJSON(t, stored), 0o644); err != nil {
			t.Error(err)
		}
	})

	var mutex sync.Mutex
	for _, rule := range rules.All() {
		t.Run(rule.ID, func(t *testing.T) {
			t.Parallel()
			example := runExample(t, rule)
			if got := asJSON(t, example); !*update && !bytes.Equal(got, asJSON(t, rule.Example)) {
				t.Errorf("%s is stale; run `make docs`. The example is now:\n%s", file, got)
			}
			mutex.Lock()
			defer mutex.Unlock()
			stored[rule.ID] = example
		})
	}
}

// runExample checks that an example gets a finding of its rule, and none once it is fixed.
func runExample(t *testing.T, rule lint.Rule) lint.Example {
	e := readExample(t, rule.ID)
	head := patched(t, e.tree, e.Changes)
	found := e.findings(t, head, rule.ID)
	if len(found) == 0 || found[0].Severity != rule.Severity {
		t.Fatalf("want the severity %s, got:\n%s", rule.Severity, printed(t, found...))
	}
	checkLanguage(t, head, found[0])
	e.Output = e.withRegistryName(printed(t, found...))

	if len(e.Fixes) > 0 {
		if left := e.findings(t, patched(t, head, e.Fixes), rule.ID); len(left) > 0 {
			t.Errorf("after the fix:\n%s", printed(t, left...))
		}
	}
	// The introduction says what is deleted.
	e.Changes = slices.DeleteFunc(e.Changes, func(patch lint.ExampleFile) bool { return patch.Text == "" })
	return e.Example
}

func printed(t *testing.T, findings ...lint.Finding) string {
	var text strings.Builder
	if err := report.WriteFindings(&text, &lint.Report{Findings: findings}, report.Options{}); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(text.String()) + "\n"
}

func asJSON(t *testing.T, value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "\t")
	if err := encoder.Encode(value); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}
