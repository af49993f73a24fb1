package policy

import (
	"context"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
)

// binding is a policy as one binding puts it in force.
type binding struct {
	*definition
	binding *registration.ValidatingAdmissionPolicyBinding
	doc     *yamlfile.Document
	params  parameters
	scope   meta.RESTScope
}

func (b *binding) attach(d *definition, a *Admission) {
	b.definition, b.scope = d, meta.RESTScopeNamespace
	kind, ref := d.policy.Spec.ParamKind, b.binding.Spec.ParamRef
	if kind == nil || ref == nil {
		return
	}
	for _, object := range a.others {
		if object.GetAPIVersion() == kind.APIVersion && object.GetKind() == kind.Kind {
			b.params = append(b.params, object)
		}
	}
	// A custom kind's scope shows only in how it is used.
	known := a.server.Lookup(kind.APIVersion, kind.Kind)
	namespaced := ref.Namespace != "" || slices.ContainsFunc(b.params, func(o *unstructured.Unstructured) bool { return o.GetNamespace() != "" })
	if known.Status == apiserver.BuiltIn {
		namespaced = known.Namespaced
	}
	if !namespaced {
		b.scope = meta.RESTScopeRoot
	}
}

// No object is converted, so the scheme is empty.
var noConversions = admission.NewObjectInterfacesFromScheme(runtime.NewScheme())

// call is one admission request.
type call struct {
	admission.Attributes
	namespace *corev1.Namespace
	// guessed is set where nothing says which labels the namespace has.
	guessed bool
}

func (c call) matcher() generic.PolicyMatcher {
	return generic.NewPolicyMatcher(matching.NewMatcher(oneNamespace{c.namespace}, nil))
}

// matches asks Kubernetes' matcher, after loosen has had its way with each set of criteria.
func (b *binding) matches(c call, loosen func(*registration.MatchResources)) bool {
	policy, bound := *b.policy, *b.binding
	for _, criteria := range []**registration.MatchResources{&policy.Spec.MatchConstraints, &bound.Spec.MatchResources} {
		if loosen != nil && *criteria != nil {
			*criteria = (*criteria).DeepCopy()
			loosen(*criteria)
		}
	}
	byPolicy, _, _, _ := c.matcher().DefinitionMatches(c, noConversions, validating.NewValidatingAdmissionPolicyAccessor(&policy))
	byBinding, _ := c.matcher().BindingMatches(c, noConversions, validating.NewValidatingAdmissionPolicyBindingAccessor(&bound))
	return byPolicy && byBinding // the selectors, which alone can fail, were validated
}

func anyVersion(criteria *registration.MatchResources) {
	if criteria.MatchPolicy != nil && *criteria.MatchPolicy == registration.Equivalent {
		for i := range criteria.ResourceRules {
			criteria.ResourceRules[i].APIVersions = []string{"*"}
		}
	}
}

// anyLabels leaves of a namespace selector what it says of the name.
func anyLabels(criteria *registration.MatchResources) {
	selector := criteria.NamespaceSelector
	if selector == nil {
		return
	}
	for key := range selector.MatchLabels {
		if key != corev1.LabelMetadataName {
			delete(selector.MatchLabels, key)
		}
	}
	selector.MatchExpressions = slices.DeleteFunc(selector.MatchExpressions, goesByLabel)
}

func goesByLabel(r metav1.LabelSelectorRequirement) bool { return r.Key != corev1.LabelMetadataName }

// exemptsByLabel reports whether a namespace with no labels, which the criteria match, may have one that they do not.
func exemptsByLabel(criteria *registration.MatchResources) bool {
	return criteria != nil && criteria.NamespaceSelector != nil && slices.ContainsFunc(criteria.NamespaceSelector.MatchExpressions, goesByLabel)
}

// judge returns what the binding has against a request.
func (b *binding) judge(ctx context.Context, c call) []Decision {
	const byLabels = "it applies by the labels of a namespace, which are not known"
	switch {
	case b.matches(c, nil):
	case c.guessed && b.matches(c, anyLabels):
		return b.asWhole(NamespaceUnknown, byLabels)
	case b.matches(c, anyVersion):
		return b.asWhole(NeedsCluster, "it is written for another version of "+c.GetResource().Resource+", to which a cluster would convert the object")
	default:
		return nil
	}
	spec, ref := b.policy.Spec, b.binding.Spec.ParamRef
	if ref != nil {
		// That the files lack a parameter does not show that the cluster does.
		lenient := *ref
		lenient.ParameterNotFoundAction = nil
		if found, err := generic.CollectParams(spec.ParamKind, b.params, b.scope, &lenient, c.GetNamespace(), nil, nil); err == nil && len(found) == 0 {
			return b.asWhole(ParameterUnknown, "the files hold no "+spec.ParamKind.Kind+" that its paramRef finds")
		}
	}

	seen := &recorder{definition: b.definition}
	denial := validating.NewDispatcher(seen, c.matcher()).Dispatch(ctx, c, noConversions, []validating.PolicyHook{{
		Policy: b.policy, Bindings: []*validating.PolicyBinding{b.binding}, Evaluator: seen, ParamInformer: b.params, ParamScope: b.scope,
	}})
	if seen.authorized {
		return b.asWhole(NeedsCluster, "it asks the cluster's authorizer")
	}
	var decisions []Decision
	for _, result := range seen.results {
		for i, made := range result.Decisions {
			if made.Action == validating.ActionDeny {
				decisions = append(decisions, b.decision(c, made, i, len(result.Decisions) == len(spec.Validations)))
			}
		}
	}
	if denial != nil && !slices.ContainsFunc(decisions, func(d Decision) bool { return d.Action == Deny }) {
		// A binding that cannot work, or an audit annotation that fails, denies whatever the actions say.
		_, why, _ := strings.Cut(denial.Error(), "denied request: ")
		if b.handlesSecrets(c) && len(seen.results) > 0 {
			why = "an audit annotation fails"
		}
		decisions = append(decisions, b.asWhole(Deny, why)...)
	}
	switch {
	case !c.guessed:
	case b.readsNamespace() && slices.ContainsFunc(seen.results, func(r validating.ValidateResult) bool { return len(r.Decisions) > 0 }):
		return b.asWhole(NamespaceUnknown, "it reads the namespace, whose labels are not known")
	case len(decisions) > 0 && (exemptsByLabel(spec.MatchConstraints) || exemptsByLabel(b.binding.Spec.MatchResources)):
		return b.asWhole(NamespaceUnknown, byLabels)
	}
	return decisions
}

// asWhole returns a decision that comes from the binding, and from none of its validations.
func (b *binding) asWhole(action Action, why string) []Decision {
	return []Decision{{Action: action, Policy: b.policy.Name, Binding: b.binding.Name, Validation: -1, Message: why, Place: b.doc.Place(namePath)}}
}

func (b *binding) decision(c call, made validating.PolicyDecision, i int, byValidation bool) Decision {
	d := Decision{Action: Audit, Policy: b.policy.Name, Binding: b.binding.Name, Validation: -1, Message: made.Message, Place: b.definition.doc.Place(namePath)}
	switch actions := b.binding.Spec.ValidationActions; {
	case slices.Contains(actions, registration.Deny):
		d.Action = Deny
	case slices.Contains(actions, registration.Warn):
		d.Action = Warn
	}
	fixed := "an expression fails"
	if byValidation {
		v := b.policy.Spec.Validations[i]
		d.Validation, d.Place = i, b.definition.doc.Place(fieldpath.New("spec", "validations").Index(i).Key("expression"))
		fixed = "failed expression: " + v.Expression
		if v.Message != "" && made.Evaluation == validating.EvalDeny {
			fixed = v.Message
		}
	}
	// A computed message, or an error, can quote a value in a form that no one would recognise.
	if b.handlesSecrets(c) {
		d.Message = fixed
	}
	d.Message = strings.Join(strings.Fields(d.Message), " ")
	return d
}

func (b *binding) handlesSecrets(c call) (found bool) {
	fieldpath.Walk(c.GetObject().(*unstructured.Unstructured).Object, func(_ fieldpath.Path, value any) bool {
		found = found || secrets.IsSecret(value) && (fieldpath.Root(value).Get("data").Written || fieldpath.Root(value).Get("stringData").Written)
		return !found
	})
	return found || len(b.params) > 0 && secrets.IsSecret(b.params[0].Object)
}

func (b *binding) readsNamespace() bool {
	var texts []string
	for _, v := range b.policy.Spec.Validations {
		texts = append(texts, v.Expression)
	}
	for _, v := range b.policy.Spec.Variables {
		texts = append(texts, v.Expression)
	}
	return strings.Contains(strings.ReplaceAll(strings.Join(texts, " "), "namespaceObject.metadata.name", ""), "namespaceObject")
}
