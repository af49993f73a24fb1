package live

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
)

// Outcome is what came of a dry run.
type Outcome int

const (
	// Accepted means that validation and admission let the object through.
	Accepted Outcome = iota
	// Refused means that the cluster objects to the object itself.
	Refused
	// NoKind means that the cluster does not serve the object's apiVersion and kind.
	NoKind
	// Undecided means that something else stood in the way, such as the user's own rights.
	Undecided
)

// Answer is the cluster's word on one object. None of it quotes a Secret.
type Answer struct {
	Outcome Outcome
	// Message says why the object was not accepted, and Path where, if the cluster said.
	Message string
	Path    fieldpath.Path
	// StandIn is the namespace that was tried because the object's own does not exist.
	StandIn  string
	Warnings []string
}

// DryRun asks whether the object could be created. An error means that the cluster gave no answer.
func (c *Cluster) DryRun(object apply.Object) (Answer, error) { return c.remember(object, false) }

// remember sends each object once. With update, an object of that name in the cluster is the one to change.
func (c *Cluster) remember(object apply.Object, update bool) (Answer, error) {
	text, err := json.Marshal([]any{object, update})
	if err != nil {
		return Answer{}, err
	}
	return c.answers.Get(sha256.Sum256(text), func() (Answer, error) {
		return c.dryRun(&unstructured.Unstructured{Object: apply.Normalize(object)}, update)
	})
}

func (c *Cluster) dryRun(object *unstructured.Unstructured, update bool) (Answer, error) {
	kind := object.GroupVersionKind()
	served, err := c.Served(kind.GroupKind())
	if err != nil {
		return Answer{}, err
	}
	if !slices.Contains(served.Versions, kind.Version) {
		return Answer{Outcome: NoKind, Message: fmt.Sprintf("the cluster does not serve %s %s", kind.GroupVersion(), kind.Kind)}, nil
	}
	// The owner is a composite that only a fixture has.
	object.SetOwnerReferences(nil)
	resource := c.objects.Resource(kind.GroupVersion().WithResource(served.Plural))
	switch {
	case !served.Namespaced:
		object.SetNamespace("")
	case object.GetNamespace() == "":
		object.SetNamespace(c.Namespace)
	}

	var answer Answer
	answer.Warnings, err = c.send(resource.Namespace(object.GetNamespace()), object, update)
	if lacksNamespace(err) && object.GetNamespace() != c.Namespace {
		answer.StandIn = c.Namespace
		object.SetNamespace(c.Namespace)
		answer.Warnings, err = c.send(resource.Namespace(c.Namespace), object, update)
	}
	if err != nil {
		status, ok := errors.AsType[*apierrors.StatusError](err)
		if !ok || !isAnswer(status.ErrStatus) {
			return Answer{}, fmt.Errorf("dry run of %s %q: %s", kind.Kind, object.GetName(), withheld(object, err.Error()))
		}
		answer.Outcome, answer.Message, answer.Path = read(status.ErrStatus)
		answer.Message = withheld(object, answer.Message)
	}
	for i, text := range answer.Warnings {
		answer.Warnings[i] = withheld(object, text)
	}
	return answer, nil
}

func (c *Cluster) send(resource dynamic.ResourceInterface, object *unstructured.Unstructured, update bool) (warnings []string, err error) {
	ctx := context.WithValue(c.ctx, warningsKey{}, &warnings)
	dry := []string{metav1.DryRunAll}
	_, err = resource.Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: "cuegate", Force: true, DryRun: dry})
	if _, answered := errors.AsType[*apierrors.StatusError](err); update || !answered {
		return warnings, err
	}
	if _, absent := resource.Get(c.ctx, object.GetName(), metav1.GetOptions{}); absent != nil {
		return warnings, err
	}
	// A fixture's name met a stranger's object, so the apply was judged as an update of that.
	// A create meets the taken name only after validation and admission.
	warnings = nil
	_, err = resource.Create(ctx, object, metav1.CreateOptions{FieldManager: "cuegate", DryRun: dry, FieldValidation: metav1.FieldValidationStrict})
	if apierrors.IsAlreadyExists(err) {
		err = nil
	}
	return warnings, err
}

func lacksNamespace(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && (apierrors.IsNotFound(err) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Kind == "namespaces" ||
		apierrors.HasStatusCause(err, "NamespaceTerminating"))
}

var (
	// Server-side apply answers a fault in the object's shape with status 500.
	badShape = regexp.MustCompile(`^failed to (create typed patch|convert new) object`)
	// notTheObject is a refusal for the user's rights, a dry run's limits, or another object's absence.
	notTheObject = regexp.MustCompile(`forbidden: User ".*" cannot |attempting to grant RBAC permissions|does not support dry run|` +
		`forbidden: error looking up service account|forbidden: no PriorityClass with name|forbidden: pod rejected: RuntimeClass .* not found|` +
		`because it is being terminated`)
	judge   = regexp.MustCompile(`(?i)(ValidatingAdmissionPolicy '[^']*'|admission webhook "[^"]*")`)
	segment = regexp.MustCompile(`\[([^\]]*)\]|[^.\[]+`)
)

func isAnswer(status metav1.Status) bool {
	switch status.Code {
	case http.StatusUnauthorized, http.StatusTooManyRequests:
		return false
	}
	return status.Code < http.StatusInternalServerError || badShape.MatchString(status.Message)
}

func read(status metav1.Status) (Outcome, string, fieldpath.Path) {
	message, _, _ := strings.Cut(status.Message, "\n")
	if status.Code == http.StatusNotFound || status.Code == http.StatusConflict || notTheObject.MatchString(status.Message) {
		return Undecided, message, nil
	}
	// Policy engines give the reason on the lines after the first.
	message = strings.Join(strings.Fields(status.Message), " ")
	if len(message) > 600 {
		message = strings.ToValidUTF8(message[:600], "") + "…"
	}
	if status.Details != nil && len(status.Details.Causes) > 0 {
		return Refused, message, parsePath(status.Details.Causes[0].Field)
	}
	return Refused, message, nil
}

func parsePath(text string) fieldpath.Path {
	var at fieldpath.Path
	for _, m := range segment.FindAllStringSubmatch(strings.TrimPrefix(text, "<nil>"), -1) {
		if i, err := strconv.Atoi(m[1]); err == nil {
			at = at.Index(i)
		} else if m[1] != "" {
			at = at.Key(m[1])
		} else {
			at = at.Key(m[0])
		}
	}
	return at
}

// withheld replaces what a cluster says of a Secret, since a policy may quote any part of it.
func withheld(object *unstructured.Unstructured, text string) string {
	if object.GetAPIVersion() != "v1" || object.GetKind() != "Secret" {
		return text
	}
	who := "the cluster"
	if named := judge.FindString(text); named != "" {
		who = named
	}
	return "the messages of " + who + " are hidden, since they may quote the Secret"
}
