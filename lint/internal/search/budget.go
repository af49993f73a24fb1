package search

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// limits bound a search, in units of work. A unit is about 10 µs of CPU.
type limits struct {
	// looking bounds the steps that have to be taken. What is less likely to find something is
	// tried only while the work so far is below spare.
	looking, spare int
	// explaining bounds the shrinking of what was found. Remedies are tried with the first two thirds.
	explaining int
	contexts   int
	// batch is how many rows are rendered at once. It is fixed, so that every machine plans the same rows.
	batch int
}

var depths = map[string]limits{
	lint.SearchDefault: {looking: 150_000, spare: 16_000, explaining: 120_000, contexts: 4, batch: 2},
	lint.SearchDeep:    {looking: 4_000_000, spare: 1_500_000, explaining: 3_000_000, contexts: 16, batch: 8},
}

// The work of sending one XR through its CRD, and of choosing one field's value in a row.
const (
	workOfAdmission = 60
	workOfPacking   = 3
)

// budget counts the work that a search has done.
type budget struct {
	limits
	reading renderer.Reading

	looked, explained int
	// isExplaining says which of the two the present work counts for.
	isExplaining bool
	// effort is the renderer's for the first result, which had firstSize values. Others are taken to be in proportion.
	effort, firstSize int
	// last is the work of the last render that succeeded.
	last int
}

func (b *budget) spend(work int) {
	if b.isExplaining {
		b.explained += work
	} else {
		b.looked += work
	}
}

// explain has work count as explaining, until the function that it returns is called.
func (b *budget) explain() (done func()) {
	before := b.isExplaining
	b.isExplaining = true
	return func() { b.isExplaining = before }
}

// workOf returns that of making and checking a render. One that fails is taken to be like the last that did not.
func (b *budget) workOf(r *simulate.Render) int {
	if r.Result == nil {
		return max(b.last, workOfAdmission)
	}
	// Every render has some work that does not grow with its objects.
	size := 100
	for _, resources := range []map[string]renderer.Resource{r.Result.Resources, r.Result.Held} {
		for _, resource := range resources {
			size += fieldpath.Count(resource.Object)
		}
	}
	if b.firstSize == 0 {
		b.effort = b.reading.Effort(r.Result)
		b.firstSize = size
	}
	b.last = size + b.effort*size/b.firstSize
	return b.last
}

// share returns the limit for a step that may take a percentage of the budget.
func (b *budget) share(percent int) int { return b.looked + b.looking*percent/100 }

func (b *budget) canExplain() bool { return b.explained < b.explaining }

func (b *budget) canTryRemedies() bool { return b.explained < b.explaining*2/3 }
