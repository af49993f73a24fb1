package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cuegate/cuegate/internal/discover"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/source"
	"github.com/cuegate/cuegate/internal/version"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// printOptions returns the printers' options for standard output.
func printOptions() report.Options {
	options := report.Options{Color: isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "", Version: version.String()}
	for _, rule := range rules.All() {
		options.Rules = append(options.Rules, report.Rule{ID: rule.ID, Summary: rule.Summary, Doc: rule.Doc})
	}
	return options
}

// runRules checks with every rule. On a terminal, a run that takes long shows how far it is.
func runRules(cmd *cobra.Command, options lint.Options) (*lint.Report, error) {
	// Some runners give a step a terminal, and miss a workflow command that follows the line's erasure.
	if isTerminal(os.Stderr) && os.Getenv("GITHUB_ACTIONS") == "" {
		line := &progressLine{start: time.Now()}
		options.Progress = line.set
		defer line.show()()
	}
	return lint.Check(cmd.Context(), rules.All(), options)
}

type progressLine struct {
	start time.Time
	mu    sync.Mutex
	count string
}

func (p *progressLine) set(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count = fmt.Sprintf("%d of %d modules done, ", done, total)
}

// show draws the line each second, until stop erases it.
func (p *progressLine) show() (stop func()) {
	const erase = "\r\x1b[K"
	quit := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-quit:
				fmt.Fprint(os.Stderr, erase)
				return
			case <-ticks:
				p.mu.Lock()
				fmt.Fprintf(os.Stderr, "%schecking: %s%s", erase, p.count, time.Since(p.start).Round(time.Second))
				p.mu.Unlock()
			}
		}
	})
	return func() { close(quit); drawing.Wait() }
}

// shortPlace makes a place's file relative to the current folder, where it lies below it.
func shortPlace(at source.Place) source.Place {
	if here, err := discover.Abs("."); err == nil && source.Within(at.File, here) {
		at.File, _ = filepath.Rel(here, at.File)
	}
	return at
}

// warn prints a remark on a line, for a command whose output is not a report.
func warn(cmd *cobra.Command, at source.Place, message string) {
	fmt.Fprintln(cmd.ErrOrStderr(), report.Plain(fmt.Sprintf("%s: warning: %s", shortPlace(at), message)))
}
