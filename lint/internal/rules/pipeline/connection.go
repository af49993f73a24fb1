package pipeline

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var pipelineConnection = &check.Rule{
	ID: "pipeline/connection", Severity: lint.Warning,
	Summary: "A connection detail is missing or garbled in its Secret",
	Doc: "Nothing fails in the cluster: the key is just absent or garbled. A template's details must be base64, which observed ones are already. " +
		"Crossplane observes a managed resource's details only through its writeConnectionSecretToRef, publishes only those of a LegacyCluster XR, " +
		"and of these only the XRD's connectionSecretKeys.",
	Hooks: check.Hooks{Enabled: isComposition, Render: checkDetailValues, Module: checkDetails},
}

// plainField matches the names of fields that never hold base64.
var plainField = regexp.MustCompile(`(?i)(address|arn|endpoint|host|id|ip|name|port|uri|url)$`)

func checkDetailValues(p *check.Pass, r *simulate.Render) {
	for _, detail := range composition.OutcomeOf(r.Result).Details {
		text, isText := detail.Value.(string)
		_, err := base64.StdEncoding.DecodeString(text)
		// A value that is absent may come with a later reconcile.
		if detail.Value == nil || isText && (err == nil || step.Placeholder(text) != "") {
			continue
		}
		origin := detail.Origin()
		mayBeEncoded := slices.ContainsFunc(origin.Reads, func(path []string) bool {
			return len(path) == 0 || slices.Contains(path, "data") || !plainField.MatchString(path[len(path)-1])
		})
		if origin.Unknown || origin.Computed && isText && mayBeEncoded {
			continue
		}
		message := fmt.Sprintf("connection detail %q is not base64, so the Secret gets another value", detail.Key)
		if !isText {
			message = fmt.Sprintf("connection detail %q is not a string, so the function drops all the details of this document", detail.Key)
		}
		p.Report(lint.Finding{Place: origin.Value, Message: message, Remedy: "pipe the value through `toString | b64enc`", Sensitive: true})
	}
}

func checkDetails(p *check.Pass) error {
	checkDoubleEncoding(p)
	checkDetailSources(p)
	if p.XRD == nil {
		return nil
	}
	details := map[string]step.Detail{}
	for _, r := range seenRenders(p) {
		if r.Result.IsPartial() {
			return nil
		}
		for _, detail := range composition.OutcomeOf(r.Result).Details {
			details[detail.Key] = detail
		}
	}
	if p.XRD.Legacy {
		checkFiltered(p, details)
	} else {
		checkUnpublished(p, details)
	}
	return nil
}

// detailOf returns the resource whose observed connection detail a path of the request is, or "".
func detailOf(path []string) string {
	if below, _ := step.Below(path, step.ObservedPath...); len(below) == 3 && below[1] == "connectionDetails" {
		return below[0]
	}
	return ""
}

func checkDoubleEncoding(p *check.Pass) {
	for _, read := range compositionOf(p).Encoded() {
		if !slices.ContainsFunc(read.Paths, func(path []string) bool { return detailOf(path) == "" }) {
			p.Report(lint.Finding{Place: read.Place, Message: "an observed connection detail is base64 already, so this encodes it twice", Remedy: "remove `b64enc`"})
		}
	}
}

func checkDetailSources(p *check.Pass) {
	reported := map[string]bool{}
	for _, read := range compositionOf(p).Reads() {
		if len(read.Paths) != 1 || !read.Certain && !read.Patch {
			continue
		}
		name := detailOf(read.Paths[0])
		if name != "" && !reported[name] && writesNoSecret(p, name) {
			reported[name] = true
			p.Report(lint.Finding{
				Place: read.Place, Resource: name,
				Message: fmt.Sprintf("resource %q has no spec.writeConnectionSecretToRef, so its connection details are never observed", name),
				Remedy:  "give it a writeConnectionSecretToRef, with a name that is made from the XR's uid",
			})
		}
	}
}

// writesNoSecret reports whether a resource is a managed one that is never told where to put its connection details.
func writesNoSecret(p *check.Pass, name string) bool {
	keys := []string{"writeConnectionSecretToRef", "publishConnectionDetailsTo"}
	for _, write := range compositionOf(p).Writes() {
		if write.Resource == name && (len(write.Path) < 2 || slices.Contains(keys, write.Path[1])) {
			return false
		}
	}
	seen := false
	for _, o := range p.Seen() {
		if o.Key != name {
			continue
		}
		spec := fieldpath.Root(o.Body).Get("spec")
		isUnknown := o.Render.Result.IsUnknown(fieldpath.New("resources", name, "object", "spec", keys[0]))
		isManaged := !o.IsXR() && spec.Get("forProvider").Written
		hasEitherKey := spec.Get(keys[0]).Written || spec.Get(keys[1]).Written
		if isUnknown || !isManaged || hasEitherKey {
			return false
		}
		seen = true
	}
	return seen
}

// checkFiltered takes a key that the XRD filters out for a slip only while the XRD lists one that nothing supplies.
func checkFiltered(p *check.Pass, details map[string]step.Detail) {
	listed := p.XRD.XRD.Spec.ConnectionSecretKeys
	supplied := compositionOf(p).ConnectionKeys()
	unsupplied := slices.DeleteFunc(slices.Clone(listed), func(key string) bool { return slices.Contains(supplied, key) })
	if len(unsupplied) == 0 || slices.Contains(supplied, renderer.Any) {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(details)) {
		if key != "" && !slices.Contains(listed, key) {
			p.Report(lint.Finding{
				Place:   details[key].Origin().Label,
				Message: fmt.Sprintf("the XRD's connectionSecretKeys lack %q, so Crossplane drops it, and no step supplies %s", key, strings.Join(unsupplied, ", ")),
				Remedy:  "use the XRD's name for the key, or add it to connectionSecretKeys",
				Related: []lint.Related{{Place: p.XRD.ManifestPlace(fieldpath.New("spec", "connectionSecretKeys")), Message: "the keys are listed here"}},
			})
			return
		}
	}
}

// checkUnpublished reports a template's details where nothing takes them. patch-and-transform puts them into a Secret.
func checkUnpublished(p *check.Pass, details map[string]step.Detail) {
	hasSecret := slices.ContainsFunc(p.Seen(), func(o *simulate.Object) bool { return strings.HasSuffix(o.Key, "-connection-secret") })
	for _, key := range slices.Sorted(maps.Keys(details)) {
		if details[key].Printed && !hasSecret {
			p.Report(lint.Finding{
				Place:   details[key].Origin().Label,
				Message: fmt.Sprintf("Crossplane publishes no connection details for an XR of the scope %s, so these are lost", p.XRD.API.Scope),
				Remedy:  "compose a Secret with them instead",
			})
			return
		}
	}
}
