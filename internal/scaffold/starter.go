package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"path"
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
	declaration, err := moduleDeclaration(cmp.Or(o.Module, o.Group+"/"+strings.ToLower(o.Kind)))
	if err != nil {
		return nil, err
	}
	names := struct {
		Options
		Plural string
	}{o, suggest.Plural(o.Kind)}
	files := Files{moduleFile: declaration}
	for _, name := range []string{"api.cue", "transform.cue", "tests/basic.txtar"} {
		if files[name], err = fill(name, names); err != nil {
			return nil, err
		}
	}
	return files, nil
}

const moduleFile = "cue.mod/module.cue"

// moduleDeclaration returns the moduleFile for a module's path, whose major version may be left out.
func moduleDeclaration(modulePath string) ([]byte, error) {
	if !strings.Contains(modulePath, "@") {
		modulePath += "@v0"
	}
	if err := module.CheckPath(modulePath); err != nil {
		return nil, err
	}
	return fill(moduleFile, Options{Module: modulePath})
}

// fill runs the template of one of a module's files.
func fill(name string, data any) ([]byte, error) {
	var text bytes.Buffer
	err := template.Must(template.ParseFS(templates, "template/"+path.Base(name)+".tmpl")).Execute(&text, data)
	return text.Bytes(), err
}
