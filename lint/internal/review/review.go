package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/ignore"
	"github.com/cuegate/cuegate/internal/renderer/loader"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/review/compat"
)

// Review is what a change does to one module.
type Review struct {
	// Added is set where the base lacks the module.
	Added bool
	// Skipped says why nothing was compared.
	Skipped error
	// Unrelated is set where the base is not known to be an ancestor of the head.
	Unrelated bool
	// WithoutStdlib is set where the parameters that a bundle's stdlib adds were not compared.
	WithoutStdlib bool
	// Acknowledged says why breaks are intended, or is "". Accepted says the same of a loss of data
	// and of looser settings, which no version number acknowledges.
	Acknowledged, Accepted string
	// Released holds the ignore comments of a base that is an earlier release.
	Released ignore.Comments
	API      []compat.Difference
	// Objects renders both sides, once. The later it is called, the more inputs the head has seen.
	Objects func() *Effects
}

// PortReview adds to the effects of a change that rewrites an API in another format.
// It plays lifecycles, which build on this package.
type PortReview func(old, head *simulate.Module, effects *Effects)

// Review compares a module with what it was. One whose sources have not changed costs nothing.
// The result is nil for a module that has no XRD, which its own findings explain.
func (b *Base) Review(m *simulate.Module, port PortReview) *Review {
	r := &Review{Acknowledged: b.Accepted(), Accepted: b.Accepted(), Objects: func() *Effects { return &Effects{} }}
	if b.head.Options.BreakingVersion {
		r.Acknowledged = "the new version marks a breaking change"
	}
	if !b.differs(m.Target) {
		return r
	}
	if b.changed.InSubmodule(m.Target) {
		r.Skipped = errors.New("the API is in a git submodule, which has its own history")
		return r
	}
	earlier, found := b.pair(m)
	if m.XRD == nil {
		r.API = lostXRD(earlier, m)
		if r.API == nil {
			return nil
		}
		return r
	}
	r.Unrelated = b.unrelated
	if !found {
		r.Added = true
		r.Objects = sync.OnceValue(func() *Effects { return allCreated(m) })
		return r
	}
	if isComposition(earlier) && earlier.Sources().XRD == nil && earlier.Sources().Meant == nil {
		r.Skipped = errors.New("the base has no XRD for this Composition")
		return r
	}
	old, err := b.load(earlier)
	if err == nil {
		m.Secrets.Include(old.Secrets)
		// No XR exists of an API that no cluster took.
		err = b.firstError(old.XRD.Validate(), nil)
	}
	if err != nil {
		r.Skipped = fmt.Errorf("the API is broken in the base: %w", err)
		return r
	}
	if b.repo == nil {
		r.Released = ignore.Scan(slices.Concat(old.Files(), old.SharedFiles())...)
	}
	// The releases of an API below its module's root have major versions of their own.
	sameLine := b.repo != nil || m.Dir == discover.ModuleRoot(m.Dir) || m.Format != discover.CUEModule
	if sameLine && old.Major != "" && semver.Compare(m.Major, old.Major) > 0 {
		r.Acknowledged = fmt.Sprintf("the module's major version goes from %s to %s", old.Major, m.Major)
	}
	was, is, isComplete := loader.ComparableXRDs(old.API, m.API)
	r.API = compat.Compare(was, is)
	r.WithoutStdlib = !isComplete
	r.API = slices.Concat(r.API, typeRefChange(old, m), enforcementChange(old, m), lostConnectionDetails(old, m))
	if m.Format == discover.Bundle {
		for i := range r.API {
			r.API[i].Path = bundleNames.Replace(r.API[i].Path)
			r.API[i].Remedy = "" // it speaks of #API
		}
	}
	if m.Renderer != nil && old.Renderer != nil {
		blame(r.API, old, m)
		r.Objects = sync.OnceValue(func() *Effects { return b.effects(old, b.enforcedInstead(old, m), r.apiBreaks(), port) })
	}
	return r
}

func (b *Base) effects(old, head *simulate.Module, apiBreaks bool, port PortReview) *Effects {
	var effects *Effects
	if err := b.guard(old.Dir, func() {
		// A module that was copied is the base of two.
		turn := b.turns.Get(old.Target, func() *sync.Mutex { return &sync.Mutex{} })
		turn.Lock()
		defer turn.Unlock()
		defer old.Forget()
		effects = compare(old, head, apiBreaks)
		if old.Format != head.Format && effects.Skipped == "" {
			port(old, head, effects)
		}
	}); err != nil {
		return &Effects{Skipped: "in the base, " + err.Error()}
	}
	return effects
}

// bundleNames gives the keys of #API as a bundle's author knows them.
var bundleNames = strings.NewReplacer("#API.shortNames", "claim.shortNames", "#API.", "the derived ")

// Accepted says why all that the change does is intended, or is "".
func (b *Base) Accepted() string {
	if b.head.Options.AcceptBreaking {
		return "breaking changes are accepted for this run"
	}
	return ""
}

func (r *Review) apiBreaks() bool {
	return slices.ContainsFunc(r.API, func(d compat.Difference) bool { return d.Class.Breaks() })
}

// Bump returns the step in version that the change needs: "major" where the rules find that it
// breaks something, "minor" for another API or other objects, "patch" for any other difference, else "none".
func (r *Review) Bump(breaks bool) string {
	effects := r.Objects()
	switch {
	case breaks:
		return "major"
	case r.Added,
		len(effects.Vanished) > 0,
		slices.ContainsFunc(r.API, func(d compat.Difference) bool { return d.Class != compat.Cosmetic }),
		slices.ContainsFunc(effects.Updates, func(u *Update) bool { return u.Old == nil || u.New == nil || u.Replaces() }):
		return "minor"
	case len(r.API)+len(effects.Updates)+len(effects.Failures)+len(effects.Rejections) > 0:
		return "patch"
	}
	return "none"
}

// CannotUpgrade reports whether Crossplane refuses the update of the XRD.
func (r *Review) CannotUpgrade() bool {
	return slices.ContainsFunc(r.API, func(d compat.Difference) bool { return d.Class == compat.Identity })
}

// blame moves each difference from a field whose own text is as it was to the definition, or the
// constant, that it refers to and that did change.
func blame(differences []compat.Difference, old, head *simulate.Module) {
	for i, d := range differences {
		if d.Field != nil {
			differences[i].Place = head.Renderer.Reading().Blame(old.Renderer, old.XRD.Place(d.Field), d.Place).Or(d.Place)
		}
	}
}
