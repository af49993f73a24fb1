package lint

import (
	"errors"
	"time"
)

// Options says what to check, and how. Each field stands for the flag of `cuegate check` that has
// its name. The zero value checks the modules under the current folder.
type Options struct {
	// Paths are folders to search for modules, and files that stand for their modules.
	Paths []string
	// Kubernetes is the target version. It overrides the configuration's.
	Kubernetes string
	// Search is "none", "default" or "deep". It overrides the configuration's.
	Search string
	// FixturesOnly leaves out every rule but those that `cuegate test` runs. No golden is written.
	FixturesOnly bool

	// Base is a git revision to review the modules against.
	Base string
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

	// Timeout bounds one evaluation, and MaxMemory the process's heap in bytes. Zero means the default.
	Timeout   time.Duration
	MaxMemory uint64
}

// ErrConfiguration says that a module was not checked; a finding says what is wrong.
var ErrConfiguration = errors.New("the configuration is invalid, so the modules under it were not checked")
