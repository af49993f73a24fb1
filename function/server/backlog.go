package server

import (
	"context"
	"errors"
	"slices"
	"sync"
)

var errBacklogFull = errors.New("too many large requests are waiting; Crossplane will try again, and a higher memory limit makes room for more")

// backlog bounds the bytes of the requests that the server holds.
type backlog struct {
	limit int

	mu   sync.Mutex
	held int
	// calls is in the order of arrival.
	calls []*heldCall
}

type heldCall struct {
	module string
	size   int
	refuse context.CancelCauseFunc
}

// enter counts a request until leave is called. Past the limit, the newest call of the module that holds most
// is refused, so that one module cannot crowd out the others. A call's context then ends with errBacklogFull.
func (b *backlog) enter(ctx context.Context, module string, size int) (_ context.Context, leave func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c := &heldCall{module: module, size: size, refuse: cancel}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.calls = append(b.calls, c)
	b.held += size
	for b.held > b.limit && len(b.calls) > 1 {
		victim := b.newestOfLargest()
		victim.refuse(errBacklogFull)
		b.remove(victim)
	}
	return ctx, func() {
		cancel(nil)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.remove(c)
	}
}

func (b *backlog) newestOfLargest() *heldCall {
	byModule := map[string]int{}
	for _, c := range b.calls {
		byModule[c.module] += c.size
	}
	chosen := b.calls[0]
	for _, c := range b.calls {
		if byModule[c.module] >= byModule[chosen.module] {
			chosen = c
		}
	}
	return chosen
}

func (b *backlog) remove(c *heldCall) {
	if i := slices.Index(b.calls, c); i >= 0 {
		b.calls = slices.Delete(b.calls, i, i+1)
		b.held -= c.size
	}
}
