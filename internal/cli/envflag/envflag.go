// Package envflag lets an environment variable stand in for any flag.
package envflag

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// Apply sets each flag that the command line left out from CUEGATE_NAME, or else CUEFN_NAME.
func Apply(flags *pflag.FlagSet) error {
	var errs []error
	flags.VisitAll(func(flag *pflag.Flag) {
		// CUEGATE_VERSION commonly pins a release in CI scripts.
		if flag.Changed || flag.Name == "help" || flag.Name == "version" {
			return
		}
		for _, prefix := range []string{"CUEGATE_", "CUEFN_"} {
			name := prefix + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
			if value := os.Getenv(name); value != "" {
				if err := flags.Set(flag.Name, value); err != nil {
					errs = append(errs, fmt.Errorf("%s: %w", name, err))
				}
				return
			}
		}
	})
	return errors.Join(errs...)
}
