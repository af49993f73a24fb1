package workload

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Reference is a field that names an object of the core group, without which its holder does not work.
type Reference struct {
	Kind      schema.GroupKind
	Namespace string
	Name      fieldpath.Field
	// Keys are those that must be in a Secret or a ConfigMap.
	Keys []fieldpath.Field
	// Effect is what happens while the object or a key is missing.
	Effect string
}

const (
	noStart   = "its pods do not start"
	noTraffic = "its requests fail"
	noGrant   = "the binding grants it nothing"
)

// References lists what an object needs. An optional reference is left out.
func (o Object) References() []Reference {
	var found []Reference
	for _, backend := range o.Backends() {
		found = append(found, Reference{Kind: Service, Namespace: backend.Namespace, Name: backend.Name, Effect: noTraffic})
	}
	if o.GroupKind.Group == "rbac.authorization.k8s.io" {
		for _, subject := range o.Items("subjects") {
			// An account elsewhere, such as a monitoring system's, is plainly not the module's.
			if namespace := cmp.Or(subject.Text("namespace"), o.Namespace); subject.Text("kind") == ServiceAccount.Kind && namespace == o.Namespace {
				found = append(found, Reference{Kind: ServiceAccount, Namespace: namespace, Name: subject.Get("name"), Effect: noGrant})
			}
		}
	}
	if pods, ok := o.Pods(); ok {
		found = append(found, pods.references()...)
	}
	return found
}

func (p Pods) references() []Reference {
	var found []Reference
	add := func(kind schema.GroupKind, holder fieldpath.Field, nameKey string) {
		if holder.Text(nameKey) == "" || holder.Get("optional").Value == true {
			return
		}
		ref := Reference{Kind: kind, Namespace: p.Owner.Namespace, Name: holder.Get(nameKey), Effect: noStart}
		for _, item := range append(holder.Items("items"), holder) {
			if item.Text("key") != "" {
				ref.Keys = append(ref.Keys, item.Get("key"))
			}
		}
		found = append(found, ref)
	}
	add(ServiceAccount, p.Template.Get("spec"), "serviceAccountName")
	for _, volume := range p.Volumes() {
		add(Claim, volume.Get("persistentVolumeClaim"), "claimName")
		add(Secret, volume.Get("secret"), "secretName")
		add(ConfigMap, volume.Get("configMap"), "name")
		for _, source := range volume.Items("projected", "sources") {
			add(Secret, source.Get("secret"), "name")
			add(ConfigMap, source.Get("configMap"), "name")
		}
	}
	for _, container := range p.Containers() {
		for _, source := range container.Items("envFrom") {
			add(Secret, source.Get("secretRef"), "name")
			add(ConfigMap, source.Get("configMapRef"), "name")
		}
		for _, variable := range container.Items("env") {
			if from := variable.Get("valueFrom"); from.Written {
				add(Secret, from.Get("secretKeyRef"), "name")
				add(ConfigMap, from.Get("configMapKeyRef"), "name")
			}
		}
	}
	return found
}

// Volumes lists the pods' volumes, but for those that a claim template replaces.
func (p Pods) Volumes() []fieldpath.Field {
	var volumes []fieldpath.Field
	for _, volume := range p.Template.Items("spec", "volumes") {
		if _, shadowed := p.ClaimTemplate(volume.Text("name")); !shadowed {
			volumes = append(volumes, volume)
		}
	}
	return volumes
}

// ClaimTemplate returns a StatefulSet's claim template with a name.
func (p Pods) ClaimTemplate(name string) (fieldpath.Field, bool) {
	for _, template := range p.Owner.Items("spec", "volumeClaimTemplates") {
		if template.Text("metadata", "name") == name {
			return template, true
		}
	}
	return fieldpath.Field{}, false
}
