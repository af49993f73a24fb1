package cli

import (
	"fmt"
	"os"
	"sync"
	"time"
)

type progressLine struct {
	start time.Time
	mu    sync.Mutex
	count string
}

func (p *progressLine) set(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count = fmt.Sprintf("%d of %d APIs done, ", done, total)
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
