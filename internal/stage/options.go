package stage

import (
	"regexp"
	"time"

	"github.com/cuegate/cuegate/internal/oci"
)

// Options says what to check, and how. The zero value checks the current folder offline
// but for dependencies, and writes no file.
type Options struct {
	// Paths are folders to search for modules, and files that stand for their modules.
	Paths []string
	// Kubernetes is the target version. It overrides the configuration's.
	Kubernetes string
	// Search is "none", "default" or "deep". It overrides the configuration's.
	Search string

	// Base is a git revision to review the modules against.
	Base string
	// BaseDir is a folder that holds an earlier form of the one module, instead of Base.
	BaseDir string
	// Changed leaves out the modules that the change since Base does not touch.
	Changed bool
	// AcceptBreaking acknowledges what the change breaks. It is still shown.
	AcceptBreaking bool

	// Live also asks the kubeconfig's cluster, as a dry run.
	Live bool
	// CacheDir overrides where downloads are kept.
	CacheDir string
	// Offline forbids every registry request; Refresh asks again about cached tags.
	Offline, Refresh bool
	// Logins are credentials for registries, beside those of CUE and Docker.
	Logins []oci.Login

	// Stdlib is an absolute folder or an OCI reference that replaces the stdlib of every bundle.
	Stdlib string

	// XRDGolden is a file to compare the one module's XRD with.
	XRDGolden string
	// Seed writes goldens that are missing, and Update rewrites those that differ.
	// They apply to the XRD's golden or, where FixturesOnly is set, to the fixtures'.
	Seed, Update bool
	// FixturesOnly leaves out every rule but those on loading and on fixtures.
	FixturesOnly bool
	// Fixtures selects fixtures by name. FailFast stops at a module's first that fails.
	Fixtures *regexp.Regexp
	FailFast bool
	// Added, if set, makes the search write each input that it finds as a fixture, and is told the file.
	Added func(path string)
	// Fixing keeps fixes whose text may hold a secret. Such a report must not be printed.
	Fixing bool

	// Timeout bounds one evaluation, and MaxMemory the heap in bytes. Zero means the default.
	Timeout   time.Duration
	MaxMemory uint64
	// Progress, if set, is called as each module is finished.
	Progress func(done, total int)
}

// The depths of the search for inputs.
const (
	SearchNone    = "none"
	SearchDefault = "default"
	SearchDeep    = "deep"
)
