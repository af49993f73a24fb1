package artifact

import (
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/publish/internal/modpack"
)

func TestPublishedWithFilesThatAreNowLeftOut(t *testing.T) {
	b := newBench(t, registrytest.Options{})
	committed := releasetest.Greeter.With(files{".gitignore": "secrets.yaml\n", ".github/ci.yml": ""})
	everything := must(modpack.Open(releasetest.Write(t, committed.With(files{"secrets.yaml": ""})), "v0.1.0"))
	first := b.publish(committed, "v0.1.0", func(r *Request) {
		r.Folder = everything
		r.AllowFiles = []string{"**"}
	})
	b.verified(first)
	writes := b.writes()

	clone := gittest.New(t)
	clone.Commit(committed)
	fromClone := func(r *Request) { r.Folder = must(modpack.Open(clone.Dir, "v0.1.0")) }
	again := b.publish(committed, "v0.1.0", fromClone)
	if again.Record.Module.Digest != first.Record.Module.Digest || b.writes() != writes {
		t.Errorf("the module is now %s, after %d more writes", again.Record.Module.Digest, b.writes()-writes)
	}
	contains(t, strings.Join(b.log, "\n"), "now left out: .github/ci.yml, .gitignore, secrets.yaml;")

	clone.Commit(files{"new.txt": ""})
	_, err := b.try(committed, "v0.1.0", fromClone)
	refused(t, err, "other content: new.txt (added);")
}
