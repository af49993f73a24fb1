package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/lint"
)

// searching returns the options for a whole check, with every fixture, that writes no golden.
func searching(options stage.Options) stage.Options {
	options.FixturesOnly, options.Seed, options.Update, options.Fixtures, options.FailFast = false, false, false, nil, false
	return options
}

// addFixtures keeps what the search finds, and returns how many files that took.
func (f *testFlags) addFixtures(cmd *cobra.Command, options stage.Options) (int, error) {
	var mu sync.Mutex
	var paths []string
	options = searching(options)
	options.Added = func(path string) {
		mu.Lock()
		defer mu.Unlock()
		paths = append(paths, path)
	}
	result, err := runRules(cmd, options)
	if result == nil {
		return 0, err
	}
	var text strings.Builder
	for _, path := range slices.Sorted(slices.Values(paths)) {
		fmt.Fprintln(&text, "ADD", report.Plain(filepath.ToSlash(strings.TrimPrefix(path, result.Root+string(filepath.Separator)))))
	}
	if len(paths) > 0 {
		text.WriteString("    review what was written; `cuegate check` says what each breaks\n")
	} else if err == nil {
		text.WriteString("the search found no input to add\n")
	}
	out := cmd.OutOrStdout()
	if f.format != "text" {
		out = cmd.ErrOrStderr()
	}
	_, unwritten := io.WriteString(out, text.String())
	return len(paths), errors.Join(err, unwritten)
}

// measureCoverage searches too, since only a render shows a resource that a library adds.
func measureCoverage(cmd *cobra.Command, options stage.Options, result *lint.Report) error {
	searched, err := runRules(cmd, searching(options))
	if searched != nil && len(searched.Modules) == len(result.Modules) {
		for i, module := range searched.Modules {
			result.Modules[i].Coverage = module.Coverage
		}
	}
	return err
}
