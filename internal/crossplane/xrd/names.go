package xrd

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// scopeErrors is the one rule of an XRD that its CRD does not repeat.
func (d *Definition) scopeErrors() field.ErrorList {
	scopes := []string{contract.ScopeCluster, contract.ScopeNamespaced}
	if slices.Contains(scopes, d.API.Scope) {
		return nil
	}
	return field.ErrorList{field.NotSupported(field.NewPath("spec", "scope"), d.API.Scope, scopes)}
}

var listed = regexp.MustCompile(`^spec\.(?:names\.(shortNames|categories)|additionalPrinterColumns)\[(\d+)\](?:\.(\w+))?$`)

// apiCause returns the key of #API behind a field of the CRD, and whether the field is only made from it.
func apiCause(crdField string) (path fieldpath.Path, derived, ok bool) {
	if m := listed.FindStringSubmatch(crdField); m != nil {
		i, _ := strconv.Atoi(m[2])
		if m[1] != "" {
			return fieldpath.New(m[1]).Index(i), false, true
		}
		return fieldpath.New("printerColumns").Index(i).Key(strings.Replace(m[3], "JSON", "json", 1)), false, true
	}
	switch {
	case crdField == "spec.group", strings.HasPrefix(crdField, "metadata.annotations"):
		return fieldpath.New("group"), false, true
	case crdField == "spec.scope", crdField == "spec.names.plural", crdField == "spec.names.kind":
		return fieldpath.New(crdField[strings.LastIndex(crdField, ".")+1:]), false, true
	case crdField == "spec.version", crdField == "spec.versions[0].name":
		return fieldpath.New("version"), false, true
	case crdField == "spec.names.singular", crdField == "spec.names.listKind":
		return fieldpath.New("kind"), true, true
	case crdField == "metadata.name":
		return fieldpath.New("plural"), true, true
	}
	return nil, false, false
}

// columnTypes are the types of a printer column, by the names that CUE authors reach for.
var columnTypes = map[string]string{"int": "integer", "bool": "boolean", "float": "number", "time": "date", "date-time": "date"}

func (d *Definition) explainAPI(path fieldpath.Path, err *field.Error) Problem {
	p := Problem{Kind: BadName, Place: d.APIPlace(path), Path: APIPath(path), Key: path, Remedy: "choose another value"}
	if path[0].Key == "printerColumns" {
		p.Kind = Refused
	}
	found, _ := path.Get(convert[any](d.API))
	value, _ := found.(string)
	key := path[len(path)-1].Key
	var fault, better string
	switch {
	case value == "":
		p.setFault("is empty, " + refusal)
		p.Remedy = "give it a value"
		return p
	case key == "scope":
		p.setFault(fmt.Sprintf(`is %q, but an XRD's scope is "Cluster" or "Namespaced"`, value))
		p.Remedy = `write "Cluster" or "Namespaced"`
		return replacing(p, value, suggest.Closest(value, []string{contract.ScopeCluster, contract.ScopeNamespaced}))
	case key == "type" || key == "format":
		known := strings.Split(strings.TrimPrefix(err.Detail, "must be one of "), ",")
		fault, p.Remedy = "is none of "+Quoted(known), "write one of those"
		better = columnTypes[value]
		if !slices.Contains(known, better) {
			better = suggest.Closest(value, known)
		}
	case key == "jsonPath":
		fault, better = "does not start with a dot", "."+strings.TrimLeft(strings.TrimSuffix(value, "}"), "{$.")
	case strings.HasPrefix(err.Field, "metadata.annotations"):
		fault, p.Remedy = "belongs to the Kubernetes project", "use a domain of your own, outside k8s.io and kubernetes.io"
	case err.Field == "metadata.name":
		fault, p.Remedy = "makes, with the group, a name of more than 253 characters", "shorten the plural or the group"
	case key == "group":
		fault, p.Remedy = "is not a lower-case domain name with at least one dot", `write a domain of your own, such as "platform.example.com"`
		if lower := strings.ToLower(value); strings.Contains(value, ".") && validation.IsDNS1123Subdomain(lower) == nil {
			fault, better = "is not lower case", lower
		}
	case key == "kind":
		fault, p.Remedy = "is not a name of at most 59 letters, digits and inner hyphens that starts with a letter", `write a name such as "WebApp"`
	default:
		fault = "is not a name of at most 63 lower-case letters, digits and inner hyphens that starts with a letter"
		if lower := strings.ToLower(value); validation.IsDNS1035Label(lower) == nil {
			fault, better = "is not lower case", lower
		}
	}
	p.setFault(fmt.Sprintf("%q %s, %s", value, fault, refusal))
	return replacing(p, value, better)
}

func (p *Problem) setFault(fault string) {
	p.Fault = fault
	p.Message = p.Path + " " + fault
}

// replacing makes better, if there is one, the problem's remedy.
func replacing(p Problem, value, better string) Problem {
	if better != "" && better != value {
		p.Old, p.New = strconv.Quote(value), strconv.Quote(better)
		p.Remedy = "write " + p.New
	}
	return p
}

// Quoted lists words for a message.
func Quoted(words []string) string { return `"` + strings.Join(words, `", "`) + `"` }
