package contract

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/literal"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var contractReady = &check.Rule{
	ID: "contract/ready", Severity: lint.Error,
	Summary:     `A ready hint is neither "Ready" nor "NotReady"`,
	Doc:         "Any other value is read as no hint, so the XR never becomes ready.",
	Remedy:      `write "Ready" or "NotReady"`,
	FollowsFrom: []string{"render/failed"},
	Hooks:       check.Hooks{Object: cuerule.Each(checkReady), Module: cuerule.Module(checkWrittenHints)},
}

func checkReady(p *cuerule.Pass, o *simulate.Object) {
	hint := writtenHint(o)
	text, _ := hint.String()
	if !hint.Exists() || text == string(renderer.Ready) || text == string(renderer.NotReady) {
		return
	}
	f := badHint(o.Render.Result.Place(fieldpath.New("resources", o.Key, "ready")), fmt.Sprint(hint))
	f.Resource, f.Message = o.Key, fmt.Sprintf("the ready hint of %q is %v, which is read as no hint at all", o.Key, hint)
	p.Report(f)
}

// checkWrittenHints reads the branches that no render has taken, as that for a ready object often is.
func checkWrittenHints(p *cuerule.Pass) error {
	for _, hint := range p.Refs().Literals(refs.Path{"out", "resources", refs.Any, "ready"}) {
		f := badHint(locate.Node(hint), hint.Value)
		text, _ := literal.Unquote(hint.Value)
		told := func(other lint.Finding) bool {
			return other.Cause == f.Cause && other.Resource != ""
		}
		if text != string(renderer.Ready) && text != string(renderer.NotReady) && !p.CausedOn(f.Place) && !slices.ContainsFunc(p.Reported(), told) {
			f.Message = fmt.Sprintf(`this ready hint is %s, and only "Ready" and "NotReady" are hints`, hint.Value)
			p.Report(f)
		}
	}
	return nil
}

func badHint(at lint.Place, written string) lint.Finding {
	f := lint.Finding{Place: at, Path: "ready", Cause: written}
	word := strings.ToLower(strings.Trim(written, `"`))
	if meant := map[string]renderer.Readiness{"true": renderer.Ready, "ready": renderer.Ready, "false": renderer.NotReady, "notready": renderer.NotReady}[word]; meant != "" {
		f.Remedy, f.Fix = fmt.Sprintf("write %q", meant), finding.ReplaceOnLine(at, written, strconv.Quote(string(meant)))
	}
	return f
}

func writtenHint(o *simulate.Object) cue.Value {
	return locate.Lookup(cuerule.Evaluated(o.Render).Value(), fieldpath.New("out", "resources", o.Key, "ready"))
}
