package manifests

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// patches is what a tree's kustomizations say about patching.
type patches struct {
	// files hold patches, which look like objects but are only parts of them.
	files map[string]bool
	// kinds are those that some patch applies to. anyKind is among them where a patch does not say.
	kinds map[string]bool
	// resources are the files that kustomizations build from.
	resources map[string]bool
}

const anyKind = ""

func isKustomization(path string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, filepath.Base(path))
}

func readPatches(files []file) patches {
	p := patches{files: map[string]bool{}, kinds: map[string]bool{}, resources: map[string]bool{}}
	for _, f := range files {
		if !isKustomization(f.path) {
			continue
		}
		objects, _ := ReadFile(f.path) // kustomize reports one that cannot be read
		for _, kustomization := range objects {
			p.add(kustomization)
		}
	}
	return p
}

func (p patches) add(kustomization *Object) {
	beside := func(name string) string {
		return filepath.Join(filepath.Dir(kustomization.File), filepath.FromSlash(name))
	}
	for _, resource := range kustomization.Field("resources").Items() {
		p.resources[beside(resource.Text())] = true
	}
	for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
		for _, entry := range kustomization.Field(key).Items() {
			// An entry is a file's name or a patch's text, alone or under a key.
			patch := cmp.Or(entry.Text("path"), entry.Text("patch"), entry.Text())
			text := []byte(patch)
			if IsManifest(patch) && !strings.Contains(patch, "\n") {
				p.files[beside(patch)] = true
				text = read(beside(patch))
			}
			if entry.Get("target").Written {
				p.kinds[entry.Text("target", "kind")] = true
				continue
			}
			for _, kind := range yamlfile.WordsAfter(text, "kind") {
				p.kinds[kind] = true
			}
		}
	}
	for _, replacement := range kustomization.Field("replacements").Items() {
		for _, target := range replacement.Items("targets") {
			p.kinds[target.Text("select", "kind")] = true
		}
	}
}

// mayComplete reports whether a patch may add to an object before a cluster sees it.
func (p patches) mayComplete(o *Object) bool {
	return p.resources[o.File] && (p.kinds[o.Kind.Kind] || p.kinds[anyKind])
}
