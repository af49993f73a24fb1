package watchdog

import (
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func start(t *testing.T, limits Limits) (*Dog, chan *Runaway) {
	barks := make(chan *Runaway, 10)
	return Start(t.Context(), limits, func(r *Runaway) { barks <- r }), barks
}

func TestTimeLimitNamesTheSlowTaskOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dog, barks := start(t, Limits{Time: time.Second, Memory: 1 << 40})
		dog.Watch(Task{What: "quick"}).Done()
		dog.Watch(Task{What: "slow"})
		resume := dog.Watch(Task{What: "download"}).Wait()
		time.Sleep(3 * time.Second)
		resume()
		time.Sleep(time.Second / 2)
		if len(barks) != 1 {
			t.Fatalf("%d barks", len(barks))
		}
		if got := <-barks; got.Fatal || got.Error() != "slow ran for more than the limit of 1s" {
			t.Errorf("%+v", got)
		}
	})
}

func TestMemoryLimitIsFatal(t *testing.T) {
	dog, barks := start(t, Limits{Time: time.Hour, Memory: 32 << 20})
	dog.Watch(Task{What: "greedy"})
	held := make([]byte, 64<<20)
	if got := <-barks; !got.Fatal || got.Error() != "greedy needs more memory than the limit of 32 MiB" {
		t.Errorf("%+v", got)
	}
	runtime.KeepAlive(held)
}

func descend(levels int, bottom func()) byte {
	var frame [1 << 10]byte
	if frame[levels%len(frame)] = 1; levels == 0 {
		bottom()
		return 0
	}
	return descend(levels-1, bottom) + frame[levels/2%len(frame)]
}

// A stack overflow cannot be recovered from, so the bark has to come before it.
func TestDeepStackIsFatal(t *testing.T) {
	dog, barks := start(t, Default)
	dog.Watch(Task{What: "deep"})
	descend(150<<10, func() {
		if got := <-barks; !got.Fatal || !strings.Contains(got.Error(), "too deep") {
			t.Errorf("%+v", got)
		}
	})
}
