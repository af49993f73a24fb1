package policy

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/pod-security-admission/api"
	podsecurity "k8s.io/pod-security-admission/policy"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
)

// Violation is one of Pod Security's checks that a pod fails.
type Violation struct {
	// Path leads to the field to change, which may be missing.
	Path fieldpath.Path
	// Reason and Detail are Kubernetes' own words.
	Reason, Detail string
}

var evaluator = sync.OnceValues(func() (podsecurity.Evaluator, error) {
	return podsecurity.NewEvaluator(podsecurity.DefaultChecks(), new(api.MajorMinorVersion(1, kubeversion.Use())))
})

// PodSecurity holds a pod, or a template of one, to a level of the target Kubernetes version.
func PodSecurity(level string, template fieldpath.Field) ([]Violation, error) {
	checks, err := evaluator()
	if err != nil {
		return nil, err
	}
	var pod corev1.Pod
	fields, _ := template.Value.(map[string]any)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &pod); err != nil {
		return nil, err
	}
	// The server gives a volume with no source this one, which every level allows.
	for i, volume := range pod.Spec.Volumes {
		if volume.VolumeSource == (corev1.VolumeSource{}) {
			pod.Spec.Volumes[i].EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	}
	var violations []Violation
	for _, result := range checks.EvaluatePod(api.LevelVersion{Level: api.Level(level), Version: api.LatestVersion()}, &pod.ObjectMeta, &pod.Spec) {
		if !result.Allowed {
			violations = append(violations, Violation{Path: culprit(template, result), Reason: result.ForbiddenReason, Detail: result.ForbiddenDetail})
		}
	}
	return violations, nil
}

// securityFields has, by the word for it in a check's reason, the securityContext field that the check reads.
var securityFields = []struct{ word, field string }{
	{"allowPrivilegeEscalation", "allowPrivilegeEscalation"}, {"AppArmor", "appArmorProfile"}, {"capabilities", "capabilities"},
	{"hostProcess", "windowsOptions"}, {"privileged", "privileged"}, {"procMount", "procMount"}, {"runAsNonRoot", "runAsNonRoot"},
	{"runAsUser", "runAsUser"}, {"seLinuxOptions", "seLinuxOptions"}, {"seccompProfile", "seccompProfile"}, {"sysctls", "sysctls"},
}

// culprit finds the field behind a result, which names containers and volumes but has no path.
func culprit(template fieldpath.Field, result podsecurity.CheckResult) fieldpath.Path {
	spec := template.Get("spec")
	reason := result.ForbiddenReason
	unnamed := func(f fieldpath.Field) bool {
		return !strings.Contains(result.ForbiddenDetail, strconv.Quote(f.Text("name")))
	}
	containers := slices.DeleteFunc(append(spec.Items("initContainers"), spec.Items("containers")...), unnamed)

	var candidates []fieldpath.Field
	switch {
	case strings.Contains(reason, "volume"):
		candidates = slices.DeleteFunc(spec.Items("volumes"), unnamed)
	case reason == "host namespaces":
		candidates = slices.DeleteFunc([]fieldpath.Field{spec.Get("hostNetwork"), spec.Get("hostPID"), spec.Get("hostIPC")},
			func(f fieldpath.Field) bool { return f.Value != true })
	case reason == "hostPort" || reason == "probe or lifecycle host":
		for _, container := range containers {
			fieldpath.Walk(container.Value, func(at fieldpath.Path, value any) bool {
				if len(at) > 0 && at[len(at)-1].Key == reason[strings.LastIndex(reason, "host"):] && value != "" && value != int64(0) {
					candidates = append(candidates, fieldpath.Field{Path: container.Path.Join(at), Written: true})
				}
				return true
			})
		}
	}
	for _, entry := range securityFields {
		if strings.Contains(reason, entry.word) {
			for _, holder := range append(containers, spec) {
				candidates = append(candidates, holder.Get("securityContext", entry.field))
			}
		}
	}
	if strings.Contains(reason, "AppArmor") {
		candidates = append(candidates, template.Get("metadata", "annotations"))
	}
	if i := slices.IndexFunc(candidates, func(f fieldpath.Field) bool { return f.Written }); i >= 0 {
		return candidates[i].Path
	}
	return append(candidates, spec)[0].Path
}
