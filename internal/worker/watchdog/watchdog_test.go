package watchdog

import (
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func watch(dog *Dog, what string) *Task {
	return dog.Watch(func() Evaluation { return Evaluation{What: what} })
}

func TestTheTimeLimitNamesTheSlowTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dog := &Dog{}
		watch(dog, "quick").Done()
		watch(dog, "slow")
		watch(dog, "download").Wait()
		time.Sleep(900 * time.Millisecond)
		watch(dog, "late")
		got := dog.Await(t.Context(), Limits{Time: time.Second, Memory: 1 << 40})
		if len(got) != 1 || got[0].Error() != "slow ran for more than the limit of 1s" {
			t.Errorf("%+v", got)
		}
	})
}

func TestOnlyLiveMemoryAboveTheBaselineCounts(t *testing.T) {
	runtime.GC()
	limits := Limits{Time: time.Hour, Memory: 32 << 20, Baseline: Heap()}
	dog := &Dog{}
	watch(dog, "greedy")
	held := make([]byte, 64<<20)
	if got := dog.Await(t.Context(), limits); got[0].Error() != "greedy needs more memory than the limit of 32 MiB" {
		t.Errorf("%+v", got)
	}
	if reason := dog.limitPassed(Limits{Time: time.Hour, Memory: limits.Memory, Baseline: Heap()}); reason != "" {
		t.Errorf("the baseline counts: %s", reason)
	}
	runtime.KeepAlive(held)
	if reason := dog.limitPassed(limits); reason != "" {
		t.Errorf("garbage counts: %s", reason)
	}
}

func descend(levels int, bottom func()) byte {
	var frame [1 << 10]byte
	frame[levels%len(frame)] = 1
	if levels == 0 {
		bottom()
		return 0
	}
	return descend(levels-1, bottom) + frame[levels/2%len(frame)]
}

// A stack overflow cannot be recovered from, so the limit has to come before it.
func TestADeepStackIsARunaway(t *testing.T) {
	dog := &Dog{}
	watch(dog, "deep")
	descend(150<<10, func() {
		if got := dog.Await(t.Context(), Default); !strings.Contains(got[0].Error(), "too deep") {
			t.Errorf("%+v", got)
		}
	})
}
