package review

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// load returns a module of the base, or why nothing can be compared with it.
func (b *Base) load(t discover.Target) (*simulate.Module, error) {
	var m *simulate.Module
	if err := b.guard(t.Dir, func() { m = b.run.Module(t) }); err != nil {
		return nil, err
	}
	if m.XRD != nil {
		return m, nil
	}
	if failure, ok := errors.AsType[*renderer.Failure](m.LoadErr); ok {
		return nil, b.fault(failure.Problems[0].Place, failure.Problems[0].Message)
	}
	if err := errors.Join(m.LoadErr, m.ConfigErr); err != nil {
		placed := source.AsError(err, m.Top)
		return nil, b.fault(placed.Place, placed.Message)
	}
	return nil, b.firstError(m.XRDProblems, errors.New("it has no XRD"))
}

func (b *Base) firstError(problems []xrd.Problem, otherwise error) error {
	if i := slices.IndexFunc(problems, xrd.Problem.IsError); i >= 0 {
		return b.fault(problems[i].Place, problems[i].Message)
	}
	return otherwise
}

// fault words a fault in the base without the name of the folder that it was copied to.
func (b *Base) fault(at source.Place, message string) error {
	root := b.run.Root + string(filepath.Separator)
	message = strings.ReplaceAll(message, root, "")
	if at.IsZero() {
		return errors.New(message)
	}
	return fmt.Errorf("%s:%d: %s", filepath.ToSlash(strings.TrimPrefix(at.File, root)), at.Line, message)
}

func (b *Base) definition(t discover.Target) *xrd.Definition {
	if m, err := b.load(t); err == nil {
		return m.XRD
	}
	return nil
}
