package policy

import (
	"sync"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// definition is one policy.
type definition struct {
	policy *registration.ValidatingAdmissionPolicy
	doc    *yamlfile.Document
	// validator is compiled when the policy first matches an object.
	validator func() validating.Validator
}

func newDefinition(policy *registration.ValidatingAdmissionPolicy, doc *yamlfile.Document) *definition {
	return &definition{policy: policy, doc: doc, validator: sync.OnceValue(func() validating.Validator { return compile(policy) })}
}

// compile hands a policy's expressions to Kubernetes' compiler. The admission plugin's own
// function for that is not exported.
func compile(policy *registration.ValidatingAdmissionPolicy) validating.Validator {
	spec := policy.Spec
	compiler, err := cel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return validating.NewValidator(nil, nil, nil, nil, spec.FailurePolicy, err)
	}
	var variables []cel.NamedExpressionAccessor
	for _, v := range spec.Variables {
		variables = append(variables, &validating.Variable{Name: v.Name, Expression: v.Expression})
	}
	var conditions, checks, annotations []cel.ExpressionAccessor
	for _, c := range spec.MatchConditions {
		conditions = append(conditions, &matchconditions.MatchCondition{Name: c.Name, Expression: c.Expression})
	}
	messages := make([]cel.ExpressionAccessor, len(spec.Validations))
	for i, v := range spec.Validations {
		checks = append(checks, &validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason})
		if v.MessageExpression != "" {
			messages[i] = &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
		}
	}
	for _, a := range spec.AuditAnnotations {
		annotations = append(annotations, &validating.AuditAnnotationCondition{Key: a.Key, ValueExpression: a.ValueExpression})
	}

	declare := func(authorizer bool) cel.OptionalVariableDeclarations {
		return cel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil, HasAuthorizer: authorizer}
	}
	build := func(expressions []cel.ExpressionAccessor, authorizer bool) cel.ConditionEvaluator {
		return compiler.CompileCondition(expressions, declare(authorizer), environment.StoredExpressions)
	}
	compiler.CompileAndStoreVariables(variables, declare(true), environment.StoredExpressions)
	var matcher matchconditions.Matcher
	if len(conditions) > 0 {
		matcher = matchconditions.NewMatcher(build(conditions, true), spec.FailurePolicy, "policy", "validate", policy.Name)
	}
	return validating.NewValidator(build(checks, true), matcher, build(annotations, true), build(messages, false), spec.FailurePolicy, nil)
}
