package review

import (
	"path"
	"path/filepath"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/ignore"
)

// AddedComments returns those of a file's ignore comments that the change adds.
func (b *Base) AddedComments(file string, comments ignore.Comments) ignore.Comments {
	if len(comments) == 0 {
		return nil
	}
	if !b.changed.Has(file) {
		file = source.Resolve(file)
	}
	if !b.changed.Has(file) {
		return nil
	}
	var earlier ignore.Comments
	for _, was := range b.earlierForms(file) {
		earlier = append(earlier, ignore.Scan(filepath.Join(b.run.Root, filepath.FromSlash(was)))...)
	}
	return comments.Added(earlier)
}

// commentedFiles returns the earlier forms of the changed files that have ignore comments now.
func (b *Base) commentedFiles() []string {
	var files []string
	for _, change := range b.changes {
		if change.To != "" && len(ignore.Scan(b.repo.Abs(change.To))) > 0 {
			files = append(files, b.earlierForms(b.repo.Abs(change.To))...)
		}
	}
	return files
}

// earlierForms returns what a changed file may have been in the base, within the repository.
func (b *Base) earlierForms(file string) []string {
	var deleted []string
	for _, change := range b.changes {
		switch {
		case change.From == "":
		case change.To != "" && b.repo.Abs(change.To) == file:
			return []string{change.From}
		case change.To == "" && path.Base(change.From) == filepath.Base(file):
			deleted = append(deleted, change.From) // a move that git has not been told of
		}
	}
	return deleted
}
