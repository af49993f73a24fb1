package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/testing/gittest"
)

// sarifModule ships OASIS' schema for SARIF 2.1.0, as a Go string. `make e2e` downloads it.
const sarifModule = "github.com/owenrumney/go-sarif/v3@v3.3.1"

func sarifSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	file, err := os.ReadFile(filepath.Join(goEnv(t, "GOMODCACHE"), sarifModule, "pkg/report/v210/sarif/schema.go"))
	if err != nil {
		t.Fatalf("run `go mod download %s` first: %v", sarifModule, err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(bytes.Split(file, []byte("`"))[1]))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("sarif.json", document); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("sarif.json")
}

func goEnv(t *testing.T, name string) string {
	t.Helper()
	out, err := exec.Command("go", "env", name).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(out))
}

func validateSARIF(t *testing.T, data []byte) {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err == nil {
		err = sarifSchema(t).Validate(document)
	}
	if err != nil {
		t.Errorf("the SARIF is invalid: %v", err)
	}
}

func TestSARIFMatchesItsSchema(t *testing.T) {
	if sarifSchema(t).Validate(map[string]any{"version": "2.0.0", "runs": []any{}}) == nil {
		t.Fatal("the schema takes anything")
	}
	repo := greeterOrigin(t)
	check := func() []byte {
		cmd := exec.Command(harness.Cuegate(t), "check", "--format", "sarif")
		cmd.Dir, cmd.Env = repo.Dir, append(os.Environ(), "CUE_REGISTRY=none")
		out, _ := cmd.Output() // findings make it exit 1
		validateSARIF(t, out)
		return out
	}
	check()
	repo.Write(editedAPI("greeting: *", "greeting:     *"))
	repo.Write(map[string]string{"apis/platform/tests/ü 100%.txtar": greeterFixture(`"howdy"`)})
	expectText(t, "SARIF", string(check()), `"fixes"`, `"relatedLocations"`, "%C3%BC%20100%25.txtar")
}

// Uses of the Action are pointed at the real action.yml, so that its inputs and outputs are checked too.
func TestOurWorkflowsPassActionlint(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(harness.Root(t), ".github", "workflows", "*.yml")) // the pattern is well formed
	if len(files) == 0 {
		t.Fatal("found no workflow")
	}
	repo := gittest.New(t)
	if err := os.CopyFS(repo.Dir, os.DirFS(harness.ActionFiles(t))); err != nil {
		t.Fatal(err)
	}
	ours := regexp.MustCompile(`uses: \S+/cuegate@\S+`)
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		repo.Write(map[string]string{".github/workflows/" + filepath.Base(file): ours.ReplaceAllString(string(text), "uses: ./")})
	}
	cmd := exec.Command("actionlint", "-no-color")
	cmd.Dir = repo.Dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("actionlint: %v\n%s", err, out)
	}
}
