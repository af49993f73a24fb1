package artifact

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/publish"
)

func TestRegistryFailsAtEachRequest(t *testing.T) {
	// With the referrers API a publish takes the same steps but one, so a sample is enough there.
	for options, stride := range map[registrytest.Options]int{{}: 1, {Referrers: true}: 9} {
		if testing.Short() {
			stride = 20
		}
		whole := newBench(t, options)
		whole.publish(releasetest.Greeter, "v0.1.0")
		for n := 0; n < len(whole.Requests()); n += stride {
			t.Run(fmt.Sprintf("referrers=%v/%d", options.Referrers, n), func(t *testing.T) {
				t.Parallel()
				interrupt(newBench(t, options), n)
			})
		}
	}
}

func interrupt(b *bench, after int) {
	b.SetFault(registrytest.After(after, registrytest.Status(http.StatusServiceUnavailable)))
	first, err := b.try(releasetest.Greeter, "v0.1.0")
	if err == nil {
		b.t.Fatal("the failure went unnoticed")
	}
	b.SetFault(nil)
	if first != nil {
		needs := b.holds(first.Record.Module.Ref) && b.holds(first.Record.Function.Ref)
		if b.holds(first.Record.Configuration.Pinned()) && !needs {
			b.t.Error("the Configuration points at something missing")
		}
		if b.holds(first.Record.Configuration.Ref) {
			b.verified(first)
		}
	}

	second := b.publish(releasetest.Greeter, "v0.1.0")
	b.verified(second)
	if diff := cmp.Diff([]publish.Record{second.Record}, b.records(second.Record.Function)); diff != "" {
		b.t.Errorf("attached to the function:\n%s", diff)
	}
}

func (b *bench) holds(ref string) bool {
	_, err := remote.Get(must(name.ParseReference(ref)), b.Direct()...)
	return err == nil
}
