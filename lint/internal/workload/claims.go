package workload

import "github.com/cuegate/cuegate/internal/data/fieldpath"

// Mount is a volume that names a rendered claim.
type Mount struct {
	Name  fieldpath.Field
	Claim Object
	// Mode is the claim's first access mode.
	Mode string
}

// UnsharedClaims returns the rendered claims that two of the pods cannot mount at once.
func (g *Graph) UnsharedClaims(pods Pods) []Mount {
	var mounts []Mount
	for _, volume := range pods.Volumes() {
		name := volume.Get("persistentVolumeClaim", "claimName")
		claim, rendered := g.Find(Claim, pods.Owner.Namespace, name.Text())
		if !rendered || !claim.Accepted() {
			continue
		}
		modes := claim.Items("spec", "accessModes")
		shared := hasAny(modes, "ReadWriteMany", "ReadOnlyMany") || hasAny(modes, "ReadWriteOnce") && pods.onOneNode()
		if !shared && len(modes) > 0 {
			mounts = append(mounts, Mount{Name: name, Claim: claim, Mode: modes[0].Text()})
		}
	}
	return mounts
}

func (p Pods) onOneNode() bool {
	spec := p.Template.Get("spec")
	return spec.Text("nodeName")+spec.Text("nodeSelector", "kubernetes.io/hostname") != "" ||
		len(spec.Items("affinity", "podAffinity", "requiredDuringSchedulingIgnoredDuringExecution")) > 0
}
