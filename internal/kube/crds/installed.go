package crds

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// setupFolders are where repositories keep what installs their providers. Only these are looked
// in, so that a module's result does not depend on every folder of a large tree.
var setupFolders = []string{
	".", "bootstrap", "cluster", "config", "deploy", "example", "examples", "infra", "infrastructure", "install", "package", "setup",
}

// Installed lists the providers and configurations that the tree at root installs for the API in
// dir, the nearest first: by a crossplane.yaml or upbound.yaml, or by a Provider manifest.
func (l *Library) Installed(dir, root string) []PackageRef {
	var refs []PackageRef
	for ; source.Within(dir, root); dir = filepath.Dir(dir) {
		refs = append(refs, l.installed.Get(dir, func() []PackageRef { return installedFrom(dir) })...)
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return refs
}

func installedFrom(dir string) []PackageRef {
	var refs []PackageRef
	for _, name := range setupFolders {
		folder := filepath.Join(dir, name)
		if !source.Exists(folder) {
			continue
		}
		for _, below := range []string{".", "crossplane", "providers", "provider", "crossplane/providers"} {
			for _, file := range setupFiles(filepath.Join(folder, filepath.FromSlash(below))) {
				refs = append(refs, packagesIn(file)...)
			}
		}
	}
	return refs
}

// setupFiles lists the YAML files whose name, or whose folder's, says that they may name providers.
func setupFiles(folder string) []string {
	entries, _ := source.ReadDir(folder, ".yaml", ".yml") // most do not exist
	var files []string
	for _, entry := range entries {
		stem := strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name()))
		if stem == "crossplane" || stem == "upbound" || strings.Contains(filepath.Base(folder)+"/"+stem, "provider") {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	return files
}

// packagesIn passes over what does not parse, such as a Helm template: nobody asked for this file to be read.
func packagesIn(file string) []PackageRef {
	data, _ := source.ReadText(file)
	var refs []PackageRef
	for line, document := range documents(data) {
		if !bytes.Contains(document, []byte("pkg.crossplane.io/")) && !bytes.Contains(document, []byte("meta.dev.upbound.io/")) {
			continue
		}
		objects, _ := yamlfile.Text{File: file, Offset: line - 1, Data: document}.Objects()
		for _, object := range objects {
			refs = append(refs, packagesOf(object)...)
		}
	}
	return slices.DeleteFunc(refs, func(ref PackageRef) bool { return strings.ContainsAny(ref.Package+ref.Version, "${") })
}

func packagesOf(object *yamlfile.Document) []PackageRef {
	group, _, _ := strings.Cut(fieldpath.Text(object.Value, "apiVersion"), "/")
	if strings.HasPrefix(group, "meta.") {
		return DependenciesOf(object)
	}
	kind := fieldpath.Text(object.Value, "kind")
	reference := fieldpath.Root(object.Value).Get("spec", "package")
	if group != "pkg.crossplane.io" || kind != "Provider" && kind != "Configuration" || reference.Text() == "" {
		return nil
	}
	return []PackageRef{{Package: reference.Text(), Place: object.Place(reference.Path)}}
}
