package rules

import (
	"fmt"
	"strconv"
	"strings"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/fieldpath"
	"github.com/cuegate/cuegate/internal/locate"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/lint"
)

var contractReady = &lint.Rule{
	ID: "contract/ready", Severity: lint.Error,
	Summary: `A ready hint is neither "Ready" nor "NotReady"`,
	Doc:     "Any other value is read as no hint, so the composite never becomes ready.",
	Remedy:  `write "Ready" or "NotReady"`,
	Hooks:   lint.Hooks{Object: checkReady},
}

func checkReady(p *lint.Pass, o *stage.Object) {
	hint := writtenHint(o)
	text, _ := hint.String()
	if !hint.Exists() || text == string(engine.Ready) || text == string(engine.NotReady) {
		return
	}
	at := o.Render.Result.Place(fieldpath.New("resources", o.Key, "ready"))
	meant := map[string]engine.Readiness{"true": engine.Ready, "ready": engine.Ready, "false": engine.NotReady, "notready": engine.NotReady}[strings.ToLower(text)]
	f := lint.Finding{
		Place: at, Resource: o.Key, Path: "ready", Cause: text,
		Message: fmt.Sprintf("the ready hint of %q is %v, which is read as no hint at all", o.Key, hint),
	}
	if meant != "" {
		f.Remedy, f.Fix = fmt.Sprintf("write %q", meant), replaceOnLine(at, strconv.Quote(text), strconv.Quote(string(meant)))
	}
	p.Report(f)
}

func writtenHint(o *stage.Object) cue.Value {
	return locate.Lookup(o.Render.Result.Value(), fieldpath.New("out", "resources", o.Key, "ready"))
}
