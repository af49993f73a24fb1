package action

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/lint"
)

// onHead returns the report with the lines of the pull request's own commit, on which GitHub shows annotations.
// What was checked is its merge commit, where the base branch may have moved them. A finding on a line that only
// the merge has is put on its file's first line.
func (j *job) onHead(ctx context.Context, r *lint.Report) *lint.Report {
	if !j.checkedMerge || len(r.Findings) == 0 {
		return r
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	moved := *r
	moved.Findings = slices.Clone(r.Findings)
	if err := j.moveToHead(ctx, &git.Repo{Root: r.Root}, moved.Findings); err != nil {
		j.note("Annotations have the line numbers of the merge commit, since the pull request's own could not be read.")
		return r
	}
	return &moved
}

func (j *job) moveToHead(ctx context.Context, repo *git.Repo, findings []lint.Finding) error {
	head, err := j.fetch(ctx, repo, j.event.head)
	if err != nil {
		return err
	}
	byFile := map[string]git.LineMap{}
	for i := range findings {
		place := &findings[i].Place
		if place.Line == 0 || !filepath.IsLocal(place.File) {
			continue
		}
		lines, known := byFile[place.File]
		if !known {
			if lines, err = repo.Lines(ctx, j.checked, head, place.File); err != nil {
				return err
			}
			byFile[place.File] = lines
		}
		first, found := lines.Find(place.Line)
		last, endFound := lines.Find(max(place.Line, place.EndLine))
		switch {
		case !found:
			*place = lint.Place{File: place.File, Line: 1}
			findings[i].Excerpt = ""
		case !endFound:
			*place = lint.Place{File: place.File, Line: first}
		default:
			place.Line = first
			place.EndLine = last
		}
	}
	return nil
}
