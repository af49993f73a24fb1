package lint

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cuegate/cuegate/internal/registry/credential"
)

// Options says what to check, and how. Most fields stand for the flag of `cuegate check` or
// `cuegate test` that has their name. The zero value checks the modules under the current folder,
// and writes no file but to the cache.
type Options struct {
	// Paths are folders to search for modules, and files that stand for their modules.
	Paths []string
	// Kubernetes is the target version. It overrides the configuration's.
	Kubernetes string
	// Search is "none", "default" or "deep". It overrides the configuration's.
	Search string
	// FixturesOnly leaves out every rule but those that `cuegate test` runs.
	FixturesOnly bool
	// ChangesOnly leaves out every rule but those that say why a change could not be reviewed.
	ChangesOnly bool

	// Base is a git revision to review the modules against.
	Base string
	// BaseDir is a folder that holds an earlier form of the one module, instead of Base.
	BaseDir string
	// Changed leaves out the modules that the change since Base does not touch.
	Changed bool
	// Touched takes the files among Paths for a change, and checks the modules that it concerns, wherever they are.
	Touched bool
	// AcceptBreaking acknowledges what the change breaks, loses or loosens. It is still shown.
	AcceptBreaking bool
	// BreakingVersion says that the new version number announces a break. That acknowledges all but
	// a loss of data or of a cloud resource.
	BreakingVersion bool

	// EnvironmentSupplied says that the Composition gets an EnvironmentConfig step, whatever #Pipeline says.
	EnvironmentSupplied bool

	// Live also asks the kubeconfig's cluster, as a dry run.
	Live bool
	// CacheDir overrides where downloads are kept.
	CacheDir string
	// Offline forbids every registry request; Refresh asks again about cached tags.
	Offline, Refresh bool
	// AllowPaths are absolute folders outside the repository that its links and settings may lead into.
	AllowPaths []string
	// Logins are credentials for registries, beside those of CUE and Docker.
	Logins []credential.Login

	// AllowFunctions are globs of the function packages that may be run in a container, beside the configuration's.
	AllowFunctions []string
	// Unreviewed says that the files are a change whose base is not at hand. Its settings then allow no function.
	Unreviewed bool
	// RealFunctions runs the allowed functions even for the steps that could be evaluated in process.
	RealFunctions bool
	// ContainerEngine is "docker" or "podman". The default is the first of them that works.
	ContainerEngine string

	// Stdlib is an absolute folder or an OCI reference that replaces the stdlib of every bundle.
	Stdlib string

	// XRDGolden is a file to compare the one module's XRD with.
	XRDGolden string
	// Seed writes goldens that are missing, and Update rewrites those that differ.
	// They apply to the XRD's golden or, where FixturesOnly is set, to the fixtures'.
	Seed, Update bool
	// Run is a regular expression that selects fixtures by name.
	Run string
	// FailFast stops at a module's first fixture that fails.
	FailFast bool
	// Add writes each input that the search finds as a new fixture.
	Add bool
	// Fixing keeps fixes whose text may hold a secret. Such a report must not be printed.
	Fixing bool

	// Worker is the command line of a program that calls rules.Serve. With it, each module is checked in a
	// process that can be killed, modules may differ in their Kubernetes version, and results are cached.
	Worker []string
	// NoCache checks afresh, and stores no result.
	NoCache bool
	// Timeout bounds one evaluation, and MaxMemory one module's heap in bytes. Zero means the default.
	Timeout   time.Duration
	MaxMemory uint64
	// Progress, if set, is called as each module is finished.
	Progress func(done, total int) `json:"-"`
}

// The depths of the search for inputs.
const (
	SearchNone    = "none"
	SearchDefault = "default"
	SearchDeep    = "deep"
)

// Validate reports a field whose value means nothing.
func (o Options) Validate() error {
	depths := []string{SearchNone, SearchDefault, SearchDeep}
	if o.Search != "" && !slices.Contains(depths, o.Search) {
		return fmt.Errorf("the search is %q, but must be one of %s", o.Search, strings.Join(depths, ", "))
	}
	if !slices.Contains([]string{"", "docker", "podman"}, o.ContainerEngine) {
		return fmt.Errorf("the container engine is %q, but must be docker or podman", o.ContainerEngine)
	}
	if _, err := regexp.Compile(o.Run); err != nil {
		return fmt.Errorf("--run: %w", err)
	}
	return nil
}

// ErrConfiguration says that a module was not checked; a finding says what is wrong.
var ErrConfiguration = errors.New("the configuration is invalid, so the APIs under it were not checked")
