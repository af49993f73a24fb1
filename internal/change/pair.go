package change

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/discover"
	"github.com/cuegate/cuegate/internal/source"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/internal/xrd"
)

// pair returns what a module was in the base. A cluster knows an API by its names, so these
// count first; then the folder, the module's path, and the moves that git sees.
func (b *Base) pair(m *stage.Module) (earlier discover.Target, found bool) {
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.paired[m.Target] = earlier
	}()
	if b.repo == nil {
		return b.earlier[0], true
	}
	if len(b.earlier) == 0 {
		return discover.Target{}, false
	}
	here := b.inBase(m.Target)
	wasHere := slices.Contains(b.earlier, here)
	if wasHere && (m.XRD == nil || b.definition(here) == nil || sameAPI(b.definition(here), m.XRD)) {
		return here, true
	}
	for _, t := range b.earlier {
		if now := b.inHead(t); m.XRD != nil && (!exists(now) || b.differs(now)) && sameAPI(b.definition(t), m.XRD) {
			return t, true
		}
	}
	if wasHere && !b.livesOn(here) {
		return here, true
	}
	gone := slices.DeleteFunc(slices.Clone(b.earlier), func(t discover.Target) bool { return exists(b.inHead(t)) || b.livesOn(t) })
	for _, same := range []func(was, is discover.Target) bool{samePackage, b.gitMoved} {
		if i := slices.IndexFunc(gone, func(t discover.Target) bool { return same(t, m.Target) }); i >= 0 {
			return gone[i], true
		}
	}
	return discover.Target{}, false
}

func sameAPI(a, b *xrd.Definition) bool {
	return a != nil && b != nil && a.API.Group == b.API.Group && (a.API.Kind == b.API.Kind || a.API.Plural == b.API.Plural)
}

// livesOn reports whether some module of the head has the API of one in the base.
func (b *Base) livesOn(earlier discover.Target) bool {
	d := b.definition(earlier)
	return d != nil && slices.ContainsFunc(b.head.Mentioning(d.API.Kind, d.API.Plural), func(t discover.Target) bool {
		return sameAPI(d, b.head.Module(t).XRD)
	})
}

// samePackage reports whether two targets are imported by one path, but for the major version.
func samePackage(a, b discover.Target) bool {
	path := func(t discover.Target) string {
		module, _, _ := strings.Cut(discover.ModulePath(t.Dir), "@")
		if t.Bundle != "" || module == "" {
			return ""
		}
		return module + strings.TrimPrefix(t.Dir, discover.ModuleRoot(t.Dir))
	}
	return path(a) != "" && path(a) == path(b)
}

// gitMoved reports whether git takes all that defined one target for moved to the other.
// Less is no evidence: the files of two small modules are much alike.
func (b *Base) gitMoved(was, is discover.Target) bool {
	files := []string{was.Bundle}
	if was.Bundle == "" {
		files = discover.PackageFiles(was.Dir)
	}
	moves := 0
	for _, change := range b.changes {
		if change.To != "" && filepath.Dir(b.repo.Abs(change.To)) == is.Dir && slices.Contains(files, filepath.Join(b.run.Root, filepath.FromSlash(change.From))) {
			moves++
		}
	}
	old := b.definition(was)
	return moves > 0 && moves == len(files) && (old == nil || b.head.KindOf(is) == old.API.Kind)
}

// load returns a module of the base, or why nothing can be compared with it.
func (b *Base) load(t discover.Target) (*stage.Module, error) {
	var m *stage.Module
	if err := b.guard(t.Dir, func() { m = b.run.Module(t) }); err != nil {
		return nil, err
	}
	if m.XRD != nil {
		return m, nil
	}
	if failure, ok := errors.AsType[*engine.Error](m.LoadErr); ok {
		return nil, b.fault(failure.Problems[0].Place, failure.Problems[0].Message)
	}
	if err := errors.Join(m.LoadErr, m.ConfigErr); err != nil {
		placed := source.AsError(err, m.Top())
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
	if message = strings.ReplaceAll(message, root, ""); at.IsZero() {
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

// Removal is a module that only the base has. Its places are where it stood in the work tree.
type Removal struct {
	discover.Target
	Name string
	// Kind is like App.example.com, or "" if the module was broken.
	Kind  string
	Place source.Place
	// Acknowledged says why the removal is intended, or is "".
	Acknowledged string
}

// Removed returns the modules under the run's paths that the change deletes. It must be called
// after every target was reviewed.
func (b *Base) Removed() (removed []Removal) {
	if b.repo == nil {
		return nil
	}
	lost := slices.DeleteFunc(slices.Clone(b.earlier), func(t discover.Target) bool {
		now := b.inHead(t)
		return !slices.ContainsFunc(b.head.Options.Paths, func(path string) bool { return names(path, now) }) || b.accountedFor(t)
	})
	if len(lost) == 0 {
		return nil
	}
	for _, t := range b.arrivals() { // it may have moved to where nothing is checked
		if !slices.Contains(b.Targets, t) {
			_ = b.guard(t.Dir, func() { b.pair(b.head.Module(t)) }) // one that runs away claims nothing
		}
	}
	for _, t := range slices.DeleteFunc(lost, b.accountedFor) {
		r := Removal{Target: b.inHead(t), Name: discover.ModulePath(t.Dir), Acknowledged: b.accepted()}
		r.Place = (&stage.Module{Target: t}).Top()
		if m, err := b.load(t); err == nil {
			r.Name, r.Kind, r.Place = m.Name, m.XRD.API.Kind+"."+m.XRD.API.Group, m.XRD.APIPlace(nil).Or(r.Place)
		}
		r.Place.File = rebase(r.Place.File, b.run.Root, b.head.Root)
		removed = append(removed, r)
	}
	return removed
}

// accountedFor reports whether a module of the base has a successor, or is still in its place.
func (b *Base) accountedFor(t discover.Target) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, earlier := range b.paired {
		if earlier == t {
			return true
		}
	}
	_, displaced := b.paired[b.inHead(t)]
	return !displaced && exists(b.inHead(t))
}
