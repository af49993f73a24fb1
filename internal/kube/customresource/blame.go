package customresource

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/kube/apply"
)

// Blame turns each refusal that a fault in the CRD explains into a warning of class Unchecked,
// with InCRD set. Only the schemas on the way to a refused field are looked at: validating a
// whole CRD is slow, and one that a cluster has long served may break a newer rule.
func (k *Kind) Blame(object apply.Object, verdict apply.Verdict) apply.Verdict {
	v, _ := k.version(object)
	if v == nil || len(verdict.Refusals) == 0 {
		return verdict
	}
	root := schemaRoot(k.crd, v.kind.Version)
	var blamed apply.Verdict
	for _, refusal := range verdict.Refusals {
		switch at, fault := v.faultBehind(refusal, object); {
		case fault == "":
			blamed.Refusals = append(blamed.Refusals, refusal)
		case !slices.ContainsFunc(blamed.Warnings, func(p Problem) bool { return p.Message == fault }):
			blamed.Warnings = append(blamed.Warnings, Problem{Class: apply.Unchecked, Message: fault, InCRD: root.Join(at)})
		}
	}
	return blamed
}

func schemaRoot(crd *extv1.CustomResourceDefinition, version string) fieldpath.Path {
	index := slices.IndexFunc(crd.Spec.Versions, func(of extv1.CustomResourceDefinitionVersion) bool { return of.Name == version })
	return fieldpath.New("spec", "versions").Index(index).Key("schema", "openAPIV3Schema")
}

// schemaError is a fault for which no server takes a CRD, and where in the CRD it is.
type schemaError struct {
	error
	at fieldpath.Path
}

var keyword = regexp.MustCompile(`properties\[([^\]]*)\]|\[(\d+)\]|[\w-]+`)

// notStructural places an error of structural validation. A CRD that preserves unknown fields is
// older than that demand, so a cluster may serve it, and it is not at fault.
func notStructural(crd *extv1.CustomResourceDefinition, version string, cause *field.Error) error {
	err := fmt.Errorf("the schema is not structural: %w", cause)
	if crd.Spec.PreserveUnknownFields {
		return err
	}
	at := schemaRoot(crd, version)
	for _, m := range keyword.FindAllStringSubmatch(cause.Field, -1) {
		if index, err := strconv.Atoi(m[2]); err == nil {
			at = at.Index(index)
		} else if m[1] != "" {
			at = at.Key("properties", m[1])
		} else {
			at = at.Key(m[0])
		}
	}
	return schemaError{err, at}
}

// Unusable is the verdict on any object of a CRD for which New fails.
func Unusable(err error) apply.Verdict {
	if fault, ok := errors.AsType[schemaError](err); ok {
		return apply.Verdict{Warnings: []Problem{{Class: apply.Unchecked, Message: fault.Error(), InCRD: fault.at}}}
	}
	return apply.NotChecked(err.Error())
}

var schemaTypes = []string{"array", "boolean", "integer", "number", "object", "string"}

// faultBehind returns the keyword of the schema that causes a refusal, and what is wrong with it.
func (v *version) faultBehind(refusal Problem, object apply.Object) (at fieldpath.Path, fault string) {
	for depth, s := 0, v.structural; s != nil; depth++ {
		path := refusal.Path[:depth]
		name := "the object"
		if depth > 0 {
			name = path.String()
		}
		if s.Type != "" && !slices.Contains(schemaTypes, s.Type) {
			return at.Key("type"), fmt.Sprintf("the type of %s, %q, is none of %s%s", name, s.Type, strings.Join(schemaTypes, ", "), suggest.DidYouMean(s.Type, schemaTypes))
		}
		if _, written := path.Get(object); !written && s.Default.Object != nil {
			if why := badDefault(s); why != "" {
				return at.Key("default"), fmt.Sprintf("the default of %s is not valid: %s", name, why)
			}
		}
		if strings.Contains(refusal.Message, "rule compile error") {
			if i, why := badRule(s, depth == 0, refusal.Message); why != "" {
				return at.Key("x-kubernetes-validations").Index(i).Key("rule"), fmt.Sprintf("a rule on %s does not compile: %s", name, why)
			}
		}
		if depth == len(refusal.Path) {
			break
		}
		var keywords fieldpath.Path
		s, keywords = child(s, refusal.Path[depth])
		at = at.Join(keywords)
	}
	return nil, ""
}

// badDefault judges a schema's own default, and not those of its fields.
func badDefault(s *structuralschema.Structural) string {
	errs, _ := defaulting.ValidateDefaults(context.Background(), nil, s, false, false) // without an answer, the refusal stands
	var reasons []string
	for _, err := range errs {
		if within, own := strings.CutPrefix(err.Field, "default"); own {
			reason := err.Type.String()
			if err.Detail != "" {
				reason = inBody.ReplaceAllString(firstLine(err.Detail), "")
			}
			reasons = append(reasons, strings.TrimLeft(within+": "+reason, ".: "))
		}
	}
	if len(reasons) == 0 {
		return ""
	}
	return slices.Min(reasons) // the validator walks maps
}

var inBody = regexp.MustCompile(`^.*? ?in body `)

// badRule returns the rule of a schema whose compile error a refusal quotes.
func badRule(s *structuralschema.Structural, isRoot bool, refusal string) (index int, why string) {
	if len(s.XValidations) == 0 {
		return 0, ""
	}
	results, _ := cel.Compile(s, model.SchemaDeclType(s, isRoot || s.XEmbeddedResource), celconfig.PerCallLimit,
		environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()), cel.StoredExpressionsEnvLoader()) // as above
	for i, result := range results {
		if result.Error == nil {
			continue
		}
		// A refusal clips a long error.
		if why := firstLine(result.Error.Detail); strings.Contains(refusal, why[:min(len(why), 200)]) {
			return i, strings.TrimPrefix(why, "compilation failed: ERROR: ")
		}
	}
	return 0, ""
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
