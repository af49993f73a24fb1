package bundle

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
)

const referenceKey = "$slapperRef"

var (
	referenceInText = regexp.MustCompile(`\{\s*\` + referenceKey + `:\s*([^}\s]+)\s*\}`)
	referenceRoots  = []string{"claim", "credentials", "meta", "plans", "renderer", "step"}

	errNoRenderer = errors.New("the bundle has no renderer")
)

// substitution puts the bundle's values into one step's input. What it puts there is not read again.
type substitution struct {
	*Conversion
	step   Step
	input  *yamlfile.Document
	failed bool
}

func (c *Conversion) substitute(step Step, input *yamlfile.Document) (renderer.Object, bool) {
	s := &substitution{Conversion: c, step: step, input: input}
	result, _ := s.node(nil, input.Value).(renderer.Object)
	return result, !s.failed
}

func (s *substitution) node(at fieldpath.Path, value any) any {
	switch value := value.(type) {
	case string:
		return referenceInText.ReplaceAllStringFunc(value, func(match string) string {
			resolved := s.reference(at, referenceInText.FindStringSubmatch(match)[1])
			if text, ok := resolved.(string); ok {
				return text
			}
			return jsontext.Compact(resolved)
		})
	case tree:
		if path, ok := value[referenceKey]; ok && len(value) == 1 {
			return s.reference(at, fmt.Sprint(path))
		}
		fields := make(tree, len(value))
		for _, key := range sortedKeys(value) {
			fields[key] = s.node(at.Key(key), value[key])
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = s.node(at.Index(i), item)
		}
		return items
	}
	return value
}

func (s *substitution) reference(at fieldpath.Path, text string) any {
	value, err := s.resolve(text)
	switch {
	case err == nil:
		s.log.Debug("resolved reference", "step", s.step.Name, "path", text)
	case s.failed:
	case errors.Is(err, errNoRenderer):
		s.problems.add(Invalid, s.Place(s.step.at.Key("kind")), "the %s step needs a renderer, and the bundle has none", s.step.Kind).Remedy = "add a renderer"
	default:
		s.blameStdlib(BadStdlib, &source.Error{Place: s.input.Place(at), Message: fmt.Sprintf("the reference %s does not resolve: %v", text, err)})
	}
	s.failed = s.failed || err != nil
	return value
}

// resolve returns the value that a path stands for. An optional field that the bundle leaves out is null.
func (s *substitution) resolve(text string) (any, error) {
	text, asCode := cutLanguage(text)
	keys := strings.Split(text, ".")
	path := fieldpath.New(keys...)
	var settings any
	switch root := keys[0]; {
	case !slices.Contains(referenceRoots, root):
		return nil, fmt.Errorf("a reference starts with one of %s%s", list(referenceRoots), suggest.DidYouMean(root, referenceRoots))
	case root == "step":
		path = s.step.at.Join(path[1:])
		settings = s.step.settings
	case root == "meta":
		settings = s.Meta
	case root == "claim":
		settings = s.Claim
	case root != "renderer":
	case s.Renderer == nil:
		return nil, errNoRenderer
	case text == "renderer."+s.Renderer.body() && asCode != nil:
		s.use(path, mappingsPath)
		if s.PlansMapped {
			s.use(plansPath)
		}
		return asCode(s.Rendered), nil
	case len(keys) > 1 && keys[1] == "spec":
		keys = slices.Delete(keys, 1, 2)
		path = fieldpath.New(keys...)
		settings = s.Renderer
	default:
		settings = s.Renderer
	}
	if known := fieldNames(settings); settings != nil && len(keys) > 1 && !slices.Contains(known, keys[1]) && s.value(path) == nil {
		return nil, fmt.Errorf("%s has no field %q%s", keys[0], keys[1], suggest.DidYouMean(keys[1], known))
	}
	s.use(path)
	value := s.value(path)
	switch {
	case value != nil:
	case path.HasPrefix(mappingsPath):
		value = []any{}
	case len(path) == 2 && keys[0] == "renderer":
		value = tree{}
	}
	if asCode == nil {
		return value, nil
	}
	return asCode(s.evaluated(path, value)), nil
}

// cutLanguage takes the ending off a path that asks for its value as code, and returns what writes that code.
func cutLanguage(text string) (string, func(any) string) {
	if path, found := strings.CutSuffix(text, ".kcl"); found {
		return path, kcl
	}
	if path, found := strings.CutSuffix(text, ".gotemplate"); found {
		return path, goTemplate
	}
	return text, nil
}

// evaluated is dynamic for any part of the bundle. It also turns each claim path there into its field's value.
func (s *substitution) evaluated(at fieldpath.Path, value any) any {
	if at.HasPrefix(metaPath) || at.HasPrefix(claimPath) || at.HasPrefix(plansPath) {
		return value
	}
	// Start from the stanza, so that a reference to one credential gives what a reference to all does.
	stanza := s.dynamic(s.value(at[:1]))
	if at.HasPrefix(credentialsPath) {
		for key, credential := range s.treeAt(credentialValues) {
			if fieldpath.Text(credential, "source") == constant {
				entry, _ := credentialValues[1:].Key(key).Get(stanza)
				maps.Copy(entry.(tree), credential.(tree))
			}
		}
	}
	for _, r := range s.reads {
		if r.inText || !r.at.HasPrefix(at[:1]) {
			continue
		}
		entry, _ := r.at[1 : len(r.at)-1].Get(stanza)
		if fields, ok := entry.(tree); ok {
			field := s.withFallbacks(s.field(r.path), fields["default"])
			fields["value"] = field
			if field.ByPlan != nil && r.at.HasPrefix(at) {
				s.use(plansPath)
			}
		}
	}
	if found, _ := at[1:].Get(stanza); found != nil {
		return found
	}
	return value
}

func (s *substitution) use(paths ...fieldpath.Path) {
	s.used[s.step.Name] = append(s.used[s.step.Name], paths...)
}
