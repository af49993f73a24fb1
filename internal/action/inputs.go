package action

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/cuegate/cuegate/internal/report"
)

// inputs are action.yml's, which it passes as INPUT_NAME with "_" for "-".
type inputs struct {
	paths         []string
	base          string
	changed, live bool
	failOn        report.FailOn
	breakingLabel string
	name          string
	// matrix is the job's matrix values, as JSON.
	matrix string
	token  string

	comment, suggestions, checkRun bool

	publish, release, force                      bool
	registry, registryUsername, registryPassword string
}

// noBase is the input "base" that turns change review off.
const noBase = "none"

func readInputs(runner *githubactions.Action) (inputs, error) {
	var errs []error
	text := func(name string) string { return runner.GetInput(strings.ReplaceAll(name, "-", "_")) }
	oneOf := func(name, fallback string, valid ...string) string {
		value := cmp.Or(strings.ToLower(text(name)), fallback)
		if !slices.Contains(valid, value) {
			errs = append(errs, fmt.Errorf("the input %s is %q: use one of %s", name, text(name), strings.Join(valid, ", ")))
		}
		return value
	}
	flag := func(name string, fallback bool) bool {
		return oneOf(name, fmt.Sprint(fallback), "true", "false") == "true"
	}
	in := inputs{
		base:             text("base"),
		changed:          flag("changed", false),
		live:             flag("live", false),
		failOn:           report.FailOn(oneOf("fail-on", string(report.OnError), report.FailOnChoices...)),
		breakingLabel:    cmp.Or(text("breaking-label"), "breaking-change"),
		name:             text("name"),
		matrix:           text("matrix"),
		token:            text("token"),
		comment:          flag("comment", true),
		suggestions:      flag("suggestions", true),
		checkRun:         flag("check-run", true),
		publish:          flag("publish", true),
		release:          flag("release", true),
		force:            flag("force", false),
		registry:         text("registry"),
		registryUsername: text("registry-username"),
		registryPassword: text("registry-password"),
	}
	for line := range strings.Lines(cmp.Or(text("paths"), ".")) {
		if path := strings.TrimSpace(line); path != "" {
			in.paths = append(in.paths, path)
		}
	}
	return in, errors.Join(errs...)
}
