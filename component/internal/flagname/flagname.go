// Package flagname tells when two spellings are one flag.
package flagname

import "strings"

// Of returns what --name, -name and --name=value have in common.
func Of(flag string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
	return name
}
