package check

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/kubeversion"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/ignore"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// loosenings lists what the change loosens for one module. The base decides their severity.
func (c *checker) loosenings(head, strict *stages, excluded bool, added ignore.Comments) []lint.Finding {
	rule := byID(c.rules, ruleLoosened)
	if rule == nil {
		return nil
	}
	m := head.module
	old := strict.module.Config
	all := slices.Concat(config.Loosenings(old, m.Config), c.loweredSeverities(head, strict))
	if excluded {
		at := m.Config.Place(fieldpath.New("exclude")).Or(old.Place(nil))
		all = append(all, config.Loosening{Place: at, Description: fmt.Sprintf("leaves %s out of the check", c.relative(cmp.Or(m.File, m.Dir)))})
	}
	was := cmp.Or(string(old.Kubernetes), kubeversion.Default)
	is := cmp.Or(string(m.Config.Kubernetes), kubeversion.Default)
	if was != is && c.run.Options.Kubernetes == "" {
		at := m.Config.Place(fieldpath.New("kubernetes")).Or(old.Place(fieldpath.New("kubernetes")))
		all = append(all, config.Loosening{Place: at, Description: fmt.Sprintf("moves from Kubernetes %s to %s, and only %[2]s was checked", was, is)})
	}
	for _, comment := range added {
		all = append(all, config.Loosening{Place: comment.Place, Description: "adds an ignore comment for " + comment.Rule})
	}

	var findings []lint.Finding
	report := func(l config.Loosening, severity lint.Severity) {
		at, inBase := c.base.InHead(l.Place.Or(m.Top))
		f := lint.Finding{Rule: rule.ID, Severity: severity, Remedy: rule.Remedy, Module: m.Name, Place: at, Message: "this change " + l.Description}
		f.Sensitive = inBase // the line is the base's, whatever stands there now
		if severity != lint.Notice {
			f.Severity = strict.severityOf(f)
		}
		if f.Severity != config.Off {
			findings = append(findings, acknowledged(f, c.base.Accepted()))
		}
	}
	for _, l := range all {
		report(l, rule.Severity)
	}
	// These may as well have become stricter. What they no longer find has a finding of its own.
	for _, l := range slices.Concat(changedCRDs(m, strict.module), c.changedPolicies(old)) {
		report(l, lint.Notice)
	}
	return findings
}

// loweredSeverities has one entry for each setting that lowers some rule in one of the module's files.
func (c *checker) loweredSeverities(head, strict *stages) []config.Loosening {
	m := head.module
	var places []source.Place
	lowered := map[source.Place][]string{}
	for _, rule := range c.rules {
		for _, file := range append(m.WrittenFiles(), m.Top.File) {
			was := strict.configured(rule.ID, file)
			is := head.configured(rule.ID, file)
			if weight(is, rule.Severity) >= weight(was, rule.Severity) {
				continue
			}
			at := m.Config.SeverityPlace(rule.ID, file).Or(m.Config.Place(nil)).Or(strict.module.Config.SeverityPlace(rule.ID, file))
			if lowered[at] == nil {
				places = append(places, at)
			}
			lowered[at] = append(lowered[at], fmt.Sprintf("%s from %s to %s", rule.ID, cmp.Or(was, string(rule.Severity)), cmp.Or(is, string(rule.Severity))))
			break
		}
	}
	var found []config.Loosening
	for _, at := range places {
		description := "lowers " + lowered[at][0]
		if more := len(lowered[at]) - 1; more > 0 {
			description += fmt.Sprintf(", and %d more", more)
		}
		found = append(found, config.Loosening{Place: at, Description: description})
	}
	return found
}

// changedCRDs lists the composed kinds whose CRD is another than in the base.
func changedCRDs(head, earlier *simulate.Module) []config.Loosening {
	var found []config.Loosening
	told := map[schema.GroupKind]bool{}
	for _, o := range earlier.Seen() {
		kind := o.Manifest().GroupKind
		if told[kind] || o.Server.Lookup(o.Manifest().Text("apiVersion"), kind.Kind).Status == apiserver.BuiltIn {
			continue
		}
		told[kind] = true
		was, _ := earlier.Definition(kind) // the rules on objects report the errors
		is, _ := head.Definition(kind)
		switch {
		case was == nil:
		case is == nil:
			found = append(found, config.Loosening{Place: was.Place, Description: fmt.Sprintf("removes the CRD of %s; the base's still applies to this change", kind)})
		case !reflect.DeepEqual(was.CRD.Spec, is.CRD.Spec):
			found = append(found, config.Loosening{Place: is.Place, Description: fmt.Sprintf("alters the CRD of %s; the base's also applies to this change", kind)})
		}
	}
	return found
}

// changedPolicies lists the base's sources of admission policies in which a file has changed.
func (c *checker) changedPolicies(old *config.Config) []config.Loosening {
	var found []config.Loosening
	for _, layer := range old.Layers() {
		for i, path := range layer.Policy.Admission.Paths {
			if c.base.SourceChanged(layer.Resolve(path)) {
				at := layer.Place(fieldpath.New("policy", "admission", "paths").Index(i))
				found = append(found, config.Loosening{Place: at, Description: fmt.Sprintf("alters the admission policies in %s; the base's also apply to this change", path)})
			}
		}
	}
	return found
}
