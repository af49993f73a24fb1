package server

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/testtree"
)

func TestTheModuleThatHoldsMostIsRefused(t *testing.T) {
	b := &backlog{limit: 100}
	refused := func(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errBacklogFull) }
	older, leaveOlder := b.enter(t.Context(), "large", 45)
	newer, leaveNewer := b.enter(t.Context(), "large", 45)
	third, leaveThird := b.enter(t.Context(), "large", 45)
	if refused(older) || refused(newer) || !refused(third) {
		t.Error("past the limit, another than the newest call was refused")
	}
	small, leaveSmall := b.enter(t.Context(), "small", 20)
	if refused(older) || !refused(newer) || refused(small) {
		t.Error("a small module's call did not take the place of the large one's")
	}
	for _, leave := range []func(){leaveOlder, leaveNewer, leaveThird, leaveSmall} {
		leave()
	}
	alone, leave := b.enter(t.Context(), "huge", 200)
	defer leave()
	if refused(alone) || b.held != 200 {
		t.Errorf("a call on its own was refused, or %d bytes are counted", b.held)
	}
}

func TestLimitsFollowTheContainer(t *testing.T) {
	for text, want := range map[string]int{"268435456\n": 256, "max\n": 0, "9223372036854771712\n": 0} {
		dir := testtree.New(t, map[string]string{"limit": text})
		if got := containerLimit([]string{filepath.Join(dir, "absent"), filepath.Join(dir, "limit")}); got != want {
			t.Errorf("%q gives %d MiB", text, got)
		}
	}
	for _, limit := range []int{128, 256, 512, 1024, 16384} {
		s := divide(limit)
		if s.server+s.workers >= limit || s.worker > s.workers || s.request > s.backlog {
			t.Errorf("%d MiB are divided as %+v", limit, s)
		}
	}
}
