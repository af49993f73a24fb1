package xrd

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// manifestPath turns a key of contract.API into the path of the same thing in an XRD.
func (m *manifest) manifestPath(path fieldpath.Path) fieldpath.Path {
	if len(path) == 0 {
		return fieldpath.New("metadata", "name")
	}
	switch path[0].Key {
	case "kind", "plural", "shortNames", "categories":
		return fieldpath.New("spec", "names").Join(path)
	case "version":
		return versionPath(m.version).Key("name")
	case "printerColumns":
		return versionPath(m.version).Key("additionalPrinterColumns").Join(path[1:])
	case "maxNameLength":
		return schemaPath(m.version).Key("properties", "metadata", "properties", "name", "maxLength")
	}
	return fieldpath.New("spec").Join(path)
}

func (m *manifest) apiPlace(path fieldpath.Path) source.Place {
	return m.doc.Place(m.manifestPath(path))
}

// propertyPath returns where a version's schema declares a field of an XR, or the nearest one around it.
func (m *manifest) propertyPath(version int, field fieldpath.Path) fieldpath.Path {
	at := schemaPath(version)
	for _, step := range field {
		candidates := []fieldpath.Path{at.Key("properties", step.Key), at.Key("items"), at.Key("additionalProperties")}
		i := slices.IndexFunc(candidates, func(candidate fieldpath.Path) bool {
			value, _ := candidate.Get(m.doc.Value)
			_, isSchema := value.(map[string]any)
			return isSchema
		})
		if i < 0 {
			break
		}
		at = candidates[i]
	}
	return at
}

func (m *manifest) fieldPlace(field fieldpath.Path) source.Place {
	return m.doc.KeyPlace(m.propertyPath(m.version, field))
}

func (m *manifest) rulePlace(field fieldpath.Path, rule string) source.Place {
	at := m.propertyPath(m.version, field).Key("x-kubernetes-validations")
	rules, _ := at.Get(m.doc.Value)
	for i, written := range fieldpath.Root(rules).Items() {
		if written.Text("rule") == rule {
			return m.doc.Place(at.Index(i).Key("rule"))
		}
	}
	return source.Place{}
}

// VersionPlace returns where one of the XRD's versions, by its index, declares a field.
func (d *Definition) VersionPlace(version int, field fieldpath.Path) source.Place {
	if d.written == nil {
		return d.Place(field)
	}
	return d.written.doc.KeyPlace(d.written.propertyPath(version, field))
}

// KeywordPlace returns where a written XRD has a keyword of a field's schema.
func (d *Definition) KeywordPlace(field, keyword fieldpath.Path) source.Place {
	if d.written == nil {
		return d.Place(field)
	}
	return d.written.doc.Place(d.written.propertyPath(d.written.version, field).Join(keyword))
}

// fieldAt is the reverse of propertyPath. rest is what follows the last schema, such as its default.
func fieldAt(belowSchema fieldpath.Path) (field, rest fieldpath.Path) {
	rest = belowSchema
	for len(rest) > 0 {
		switch {
		case rest[0].Key == "properties" && len(rest) > 1:
			field = field.Key(rest[1].Key)
			rest = rest[2:]
		case rest[0].Key == "items" || rest[0].Key == "additionalProperties" && len(rest) > 1:
			field = field.Index(0)
			rest = rest[1:]
		default:
			return field, rest
		}
	}
	return field, nil
}

// APIName returns what the author calls a key of contract.API, such as #API.kind or spec.names.kind.
func (d *Definition) APIName(key string) string {
	if d.written == nil {
		return APIPath(fieldpath.New(key))
	}
	if key == "maxNameLength" {
		return "the maxLength of metadata.name"
	}
	return d.written.manifestPath(fieldpath.New(key)).String()
}
