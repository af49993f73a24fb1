package e2e

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/lint"
)

func functionFile(name, repository string) string {
	return fmt.Sprintf("apiVersion: pkg.crossplane.io/v1\nkind: Function\nmetadata: {name: %s}\nspec: {package: '%s:v1.0.0'}\n", name, repository)
}

// verdicts leaves out the places, since only a step in process knows the line of each field.
func verdicts(report lint.Report) []string {
	var all []string
	for _, f := range report.Findings {
		all = append(all, fmt.Sprint(f.Module, " ", f.Severity, " ", f.Rule, " ", f.Resource, " ", f.Path))
	}
	for _, m := range report.Modules {
		all = append(all, fmt.Sprint(m.Module, " ", m.Results))
	}
	slices.Sort(all)
	return all
}

func TestTheRealGoTemplatingInAContainerGivesTheVerdictsOfTheBuiltIn(t *testing.T) {
	s := newContainerSite(t)
	image := s.push(harness.Binary(t, "function-go-templating"), "acme/renderer")
	repo := gittest.New(t)
	s.check(os.CopyFS(repo.Dir, os.DirFS(filepath.Join(harness.Root(t), "examples", "compositions"))))
	repo.Commit(map[string]string{"function.yaml": functionFile("crossplane-contrib-function-go-templating", image)})
	const file = "website/composition.yaml"
	original, err := os.ReadFile(filepath.Join(repo.Dir, file))
	s.check(err)

	for i, test := range []struct{ old, edited, rule string }{
		{},
		{"replicas: {{", "replica: {{", "object/"},
		{"}}3{{", "}}-3{{", "object/"},
		{"targetPort: http", "targetPort: web", "reference/"},
		{`Annotation "service"`, `Annotation "renamed"`, "change/"},
	} {
		repo.Write(map[string]string{file: strings.Replace(string(original), test.old, test.edited, 1)})
		builtIn := s.report(repo, "--base", "HEAD")
		real := s.report(repo, "--base", "HEAD", "--allow-function", image)
		if got, want := verdicts(real), verdicts(builtIn); !slices.Equal(got, want) {
			t.Errorf("%q: the real function gives\n%s\nand the built-in one\n%s", test.edited, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		found := slices.ContainsFunc(real.Findings, func(f lint.Finding) bool { return strings.HasPrefix(f.Rule, test.rule) && f.Severity != lint.Notice })
		if found != (test.rule != "") {
			t.Errorf("%q: the findings are %v", test.edited, real.Findings)
		}
		if got := s.started("podman"); got != i+1 {
			t.Fatalf("%d runs have started %d containers", i+1, got)
		}
	}
}

// probeAPI returns the files of an API whose one step tells the probe what to do.
func probeAPI(name, input string) map[string]string {
	text := strings.NewReplacer("NAME", name, "INPUT", input).Replace(`apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: NAMEs.example.com}
spec:
  scope: Namespaced
  group: example.com
  names: {kind: XNAME, plural: NAMEs}
  versions:
    - {name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: NAME}
spec:
  compositeTypeRef: {apiVersion: example.com/v1, kind: XNAME}
  mode: Pipeline
  pipeline:
    - step: probe
      functionRef: {name: probe}
      input: {apiVersion: example.com/v1, kind: Input, do: NAME, INPUT}
`)
	return map[string]string{
		name + "/api.yaml": text,
		name + "/xr.yaml":  fmt.Sprintf("apiVersion: example.com/v1\nkind: X%s\nmetadata: {name: demo, namespace: default}\nspec: {}\n", name),
	}
}

// about returns the findings on one module as text.
func about(report lint.Report, module string) string {
	var text strings.Builder
	for _, f := range report.Findings {
		if f.Module == module {
			fmt.Fprintf(&text, "%s: %s; %s\n", f.Severity, f.Message, f.Remedy)
		}
	}
	return text.String()
}

func TestAFunctionInAContainer(t *testing.T) {
	s := newContainerSite(t)
	program := filepath.Join(t.TempDir(), "probe")
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags", "-s -w", "-o", program, "./probe")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	image := s.push(program, "acme/probe")
	repo := gittest.New(t)
	files := map[string]string{"function.yaml": functionFile("probe", image)}
	for _, name := range []string{"describe", "crash", "hang", "allocate", "fetch"} {
		maps.Copy(files, probeAPI(name, fmt.Sprintf("server: '%s', folder: '%s'", s.registry.Host, repo.Dir)))
	}
	before := repo.Commit(files)
	allowed := map[string]string{".cuegate.yaml": fmt.Sprintf("functions: {images: [%q]}\n", image)}
	run := func(name string, test func(t *testing.T)) {
		t.Run(name, func(inner *testing.T) {
			s.T = inner
			defer func() { s.T = t }()
			test(inner)
		})
	}

	run("a change cannot allow its own image", func(t *testing.T) {
		repo.Commit(allowed)
		for _, flags := range [][]string{nil, {"--accept-breaking"}} {
			got := about(s.report(repo, append(flags, "describe", "--base", before)...), "describe")
			if !strings.Contains(got, strings.TrimSpace(allowed[".cuegate.yaml"])+"` to the base branch's") || s.started("podman") > 0 {
				t.Errorf("%d containers were started, and the findings are:\n%s", s.started("podman"), got)
			}
		}
	})

	isShutIn := func(t *testing.T) {
		out, err := s.command(repo, "render", "--dir", "describe", "--xr", "describe/xr.yaml").Output()
		s.check(err)
		var rendered any
		s.check(yaml.Unmarshal(out, &rendered))
		got, _ := fieldpath.New("resources", "facts", "object", "data").Get(rendered)
		want := map[string]any{
			"interfaces": "lo", "reachesServer": "false", "seesFolder": "false", "environment": "OWN=yes HOME=/tmp",
			"user": "2000", "capabilities": "0000000000000000", "noNewPrivs": "1",
			"writeToRoot": "open /file: read-only file system", "writeToTmp": "true",
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		s.awaitContainers("")
	}
	run("it has no network, no token and no view of the repository", isShutIn)

	run("a fault costs its own Composition", func(t *testing.T) {
		report := s.report(repo, "--timeout", "3s", "--max-memory", "200", "--search", "none")
		for module, want := range map[string]string{
			"crash":    `error: the function of step "probe" crashes: panic: told to`,
			"hang":     `error: the function of step "probe" does not answer within 3s`,
			"allocate": `error: the function of step "probe" crashes: it logged nothing, as when it exceeds the limit of --max-memory`,
			"fetch":    `notice: the function of step "probe" is not run: it needs the network`,
		} {
			if got := about(report, module); !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 1 {
				t.Errorf("%s has the findings:\n%s", module, got)
			}
		}
		if got := about(report, "describe"); got != "" {
			t.Errorf("the sound Composition has the findings:\n%s", got)
		}
	})

	run("a cached result stands for the image's digest", func(t *testing.T) {
		s.report(repo, "describe")
		s.report(repo, "describe")
		started := s.started("podman")
		s.report(repo, "describe")
		if s.started("podman") != started {
			t.Error("a container was started for a result that is cached")
		}
		s.push(filepath.Join(s.bin, "git"), "acme/probe") // no container can run this script
		defer s.report(repo, "describe", "--refresh")
		defer s.push(program, "acme/probe")
		s.report(repo, "describe", "--refresh")
		if got := about(s.report(repo, "describe"), "describe"); !strings.Contains(got, "does not start: cannot execute /function") {
			t.Errorf("with another image, the findings are:\n%s", got)
		}
	})

	isRemoved := func(*testing.T) {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
			cmd := s.command(repo, "check", "hang")
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			s.check(cmd.Start())
			s.awaitContainers("running")
			s.check(syscall.Kill(-cmd.Process.Pid, signal))
			_ = cmd.Wait() // it was interrupted
			s.awaitContainers("")
		}
	}
	run("no container is left after Ctrl-C or a kill", isRemoved)

	// As with a virtual machine, the client then shares only a socket with what runs the container.
	run("Docker's client, with a remote engine", func(t *testing.T) {
		if _, err := exec.LookPath("docker"); err != nil {
			t.Skip(err)
		}
		socket := filepath.Join(string(s.store), "api.sock")
		command := append(s.store.Command(), "system", "service", "--time", "0", "unix://"+socket)
		service := exec.Command(command[0], command[1:]...)
		s.check(service.Start())
		defer func() {
			s.check(service.Process.Kill())
			_ = service.Wait() // it was killed
		}()
		harness.Eventually(t, "the engine's socket", func() error {
			_, err := os.Stat(socket)
			return err
		})
		_, err := s.store.Run("rmi", "--all", "--force")
		s.check(err)
		s.install("docker", "docker", "--host", "unix://"+socket)
		isShutIn(t)
		isRemoved(t)
		if got := s.started("docker"); got != 3 {
			t.Errorf("Docker started %d containers", got)
		}
	})
}
