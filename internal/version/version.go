// Package version tells which release this binary is.
package version

import "runtime/debug"

// Version is set by the release build. Use String.
var Version string

// String returns the release's version, or "devel" for a build from a checkout.
func String() string {
	if Version != "" {
		return Version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
