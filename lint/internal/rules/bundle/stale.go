package bundle

import (
	"context"
	"errors"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/renderer/loader"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var bundleStale = &check.Rule{
	ID: "bundle/stale", Severity: lint.Error,
	Summary: "The xpkg folder is not what its ServiceBundle converts to",
	Doc:     "Whoever applies or reviews that folder would get a different API from the one that was checked. A bundle needs no such folder, and one that git ignores is not compared.",
	Remedy:  "run `cuegate convert` on the bundle, and commit what it writes",
	Hooks:   check.Hooks{Enabled: isBundle, API: checkStale},
}

func checkStale(p *check.Pass) error {
	dir := loader.PackageDir(p.File)
	// convert writes no XRD that has an error, so that one comes first.
	if p.Conversion.Package == nil || !source.Exists(dir) || refusedXRD(p) {
		return nil
	}
	stale, err := p.Conversion.Stale(dir)
	if len(stale) == 0 {
		return err
	}
	if ignoredByGit(p.Ctx, dir) {
		return nil
	}
	f := lint.Finding{Place: stale[0].Place, Message: stale[0].Message, Sensitive: true} // an input may hold a credential
	for _, other := range stale[1:] {
		f.Related = append(f.Related, lint.Related{Place: other.Place, Message: other.Message})
	}
	p.Report(f)
	return nil
}

// ignoredByGit reports whether a folder holds nothing that is committed, or that would be.
func ignoredByGit(ctx context.Context, dir string) bool {
	source.MarkVolatile() // what git tracks is in no file that is recorded
	repo, err := git.Open(dir)
	if err != nil {
		return false
	}
	path, err := repo.Rel(dir)
	tracked, trackedErr := repo.Tracked(ctx, path)
	dirty, dirtyErr := repo.Dirty(ctx, path)
	return errors.Join(err, trackedErr, dirtyErr) == nil && len(tracked)+len(dirty) == 0
}

func refusedXRD(p *check.Pass) bool {
	return slices.ContainsFunc(p.AllXRDProblems(), xrd.Problem.IsError)
}
