package gotemplate

import (
	"encoding/base64"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"go.yaml.in/yaml/v3"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// maxItems bounds the lists and the texts that a number asks for.
const maxItems = 1 << 20

// pureFunctions returns Sprig's functions and the function's own, without those that read the
// environment. The executor replaces those that read the clock, randomness or the network.
var pureFunctions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	delete(functions, "env")
	delete(functions, "expandenv")
	boundSizes(functions)
	refuseCycles(functions)
	maps.Copy(functions, template.FuncMap{
		// The function runs on Linux, wherever we do.
		"osBase": path.Base, "osClean": path.Clean, "osDir": path.Dir, "osExt": path.Ext, "osIsAbs": path.IsAbs,

		"toYaml":               toYAML,
		"fromYaml":             fromYAML,
		"getResourceCondition": resourceCondition,
		"getCredentialData":    credentialData,
		"setResourceNameAnnotation": func(name string) string {
			return NameAnnotation + ": " + name
		},
		"getCompositeResource": func(request step.Object) step.Object {
			return copyAt[step.Object](request, step.CompositePath...)
		},
		"getComposedResource": func(request step.Object, name string) step.Object {
			return copyAt[step.Object](request, "observed", "resources", name, "resource")
		},
		"getComposedConnectionDetails": func(request step.Object, name string) step.Object {
			return copyAt[step.Object](request, "observed", "resources", name, "connectionDetails")
		},
		"getExtraResources": func(request step.Object, name string) []any {
			return copyAt[[]any](request, "requiredResources", name, "items")
		},
		"getExtraResourcesFromContext": func(request step.Object, name string) []any {
			return copyAt[[]any](request, "context", step.ExtraResourcesKey, name, "items")
		},
	})
	return functions
})

// boundSizes makes the functions that allocate by a number refuse a huge one.
func boundSizes(functions template.FuncMap) {
	untilStep := functions["untilStep"].(func(int, int, int) []int)
	until := functions["until"].(func(int) []int)
	seq := functions["seq"].(func(...int) string)
	functions["untilStep"] = func(start, stop, by int) ([]int, error) {
		if by != 0 && (float64(stop)-float64(start))/float64(by) > maxItems {
			return nil, errTooLarge
		}
		return untilStep(start, stop, by), nil
	}
	functions["until"] = func(count int) ([]int, error) {
		if count > maxItems || count < -maxItems {
			return nil, errTooLarge
		}
		return until(count), nil
	}
	functions["seq"] = func(bounds ...int) (string, error) {
		if len(bounds) > 0 && float64(max(slices.Max(bounds), 0))-float64(min(slices.Min(bounds), 0)) > maxItems {
			return "", errTooLarge
		}
		return seq(bounds...), nil
	}
	functions["repeat"] = func(count int, text string) (string, error) {
		if float64(count)*float64(len(text)) > maxOutput {
			return "", errTooLarge
		}
		return strings.Repeat(text, count), nil
	}
}

func toYAML(value any) (string, error) {
	data, err := yaml.Marshal(value)
	return string(data), err
}

func fromYAML(text string) (any, error) {
	var value any
	err := yaml.Unmarshal([]byte(text), &value)
	return value, err
}

// copyAt returns a copy of the map or list below the keys, or a nil one.
func copyAt[T any](request step.Object, keys ...string) T {
	value, _ := step.Lookup(request, keys...)
	copied, _ := step.Carry(value).(T)
	return copied
}

// resourceCondition takes an object, or an entry of observed.resources.
func resourceCondition(conditionType string, resource step.Object) xpv2.Condition {
	for _, path := range []string{"resource.status", "status"} {
		var status xpv2.ConditionedStatus
		if err := xpfieldpath.Pave(resource).GetValueInto(path, &status); err == nil {
			return status.GetCondition(xpv2.ConditionType(conditionType))
		}
	}
	return new(xpv2.ConditionedStatus).GetCondition(xpv2.ConditionType(conditionType))
}

func credentialData(request step.Object, name string) map[string][]byte {
	encoded := copyAt[step.Object](request, "credentials", name, "credentialData", "data")
	if encoded == nil {
		return nil
	}
	data := map[string][]byte{}
	for key := range encoded {
		data[key], _ = base64.StdEncoding.DecodeString(fieldpath.Text(encoded, key)) // we encoded it
	}
	return data
}

// functions returns those that need the state of a call.
func (e *executor) functions() template.FuncMap {
	functions := template.FuncMap{
		"include": e.include,
		"fail": func(message string) (string, error) {
			e.refusal = &message
			return "", errors.New(message)
		},
		"getHostByName": func(string) string {
			e.resolved = e.current
			return "192.0.2.1" // reserved for documentation
		},
	}
	maps.Copy(functions, e.clockFunctions())
	maps.Copy(functions, e.randomFunctions())
	maps.Copy(functions, e.keyFunctions())
	return functions
}
