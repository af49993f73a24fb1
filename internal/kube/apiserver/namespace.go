package apiserver

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/core"
	podsecurity "k8s.io/pod-security-admission/api"
)

// podSecurityLabels is the check that Pod Security admission, which is on by default, makes of a namespace.
func podSecurityLabels(merged, _ runtime.Object) field.ErrorList {
	_, errs := podsecurity.PolicyToEvaluate(merged.(*core.Namespace).Labels, podsecurity.Policy{})
	return errs
}
