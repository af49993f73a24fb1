package report

import (
	"net/url"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// RuleURL returns the address of a rule in the reference of a release, or of the main branch for any other build.
func RuleURL(rule, version string) string {
	ref := "main"
	if semver.IsValid(version) && semver.Build(version) == "" && !module.IsPseudoVersion(version) {
		ref = version
	}
	// GitHub drops the slash from a heading's anchor.
	return "https://github.com/cuegate/cuegate/blob/" + ref + "/docs/rules.md#" + url.PathEscape(strings.ReplaceAll(rule, "/", ""))
}
