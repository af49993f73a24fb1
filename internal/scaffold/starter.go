package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"cuelang.org/go/mod/module"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/data/suggest"
)

//go:embed template
var templates embed.FS

// Options names the starter module's API.
type Options struct {
	Group, Kind string
	// Module is the CUE module's path. It defaults to one made of the group and the kind.
	Module string
}

var kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,50}$`)

// Starter returns a small web application's module.
func Starter(o Options) (Files, error) {
	if !kindName.MatchString(o.Kind) {
		return nil, fmt.Errorf("the kind %q must be a capital letter and then letters and digits, such as WebApp", o.Kind)
	}
	if len(validation.IsDNS1123Subdomain(o.Group)) > 0 || !strings.Contains(o.Group, ".") {
		return nil, fmt.Errorf("the group %q must be a domain name in lower case, such as platform.example.com", o.Group)
	}
	lower := strings.ToLower(o.Kind)
	if o.Module = cmp.Or(o.Module, o.Group+"/"+lower); !strings.Contains(o.Module, "@") {
		o.Module += "@v0"
	}
	if err := module.CheckPath(o.Module); err != nil {
		return nil, err
	}
	names := struct {
		Options
		Plural string
	}{o, suggest.Plural(o.Kind)}
	files := Files{}
	for name, source := range map[string]string{
		"cue.mod/module.cue": "module.cue", "api.cue": "api.cue", "transform.cue": "transform.cue", "tests/basic.txtar": "basic.txtar",
	} {
		var text bytes.Buffer
		if err := template.Must(template.ParseFS(templates, "template/"+source+".tmpl")).Execute(&text, names); err != nil {
			return nil, err
		}
		files[name] = text.Bytes()
	}
	return files, nil
}
