// Package compositiontest holds a small repository with an ordinary Composition, for tests to vary.
package compositiontest

import "strings"

// The files of the repository. The API composes a PersistentVolumeClaim, whose deletion loses data.
const (
	XRD = `apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: disks.acme.io}
spec:
  group: acme.io
  names: {kind: Disk, plural: disks}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: string, enum: [1Gi, 5Gi], default: 1Gi}
`
	Composition = `apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: disk}
spec:
  compositeTypeRef: {apiVersion: acme.io/v1, kind: Disk}
  pipeline:
    - step: compose
      functionRef: {name: acme-function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: volume
            readinessChecks: [{type: None}]
            base:
              apiVersion: v1
              kind: PersistentVolumeClaim
              spec: {accessModes: [ReadWriteOnce]}
            patches:
              - {fromFieldPath: spec.size, toFieldPath: spec.resources.requests.storage}
`
	Example = `apiVersion: acme.io/v1
kind: Disk
metadata: {name: scratch, namespace: default}
spec: {size: 1Gi}
`
	Package = `apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
metadata: {name: disks}
spec:
  dependsOn:
    - {function: registry.example.com/acme/function-patch-and-transform, version: ">=v0.11.0"}
`
)

// Files returns the repository with each old text, in any file, replaced by the new one after it.
func Files(oldNew ...string) map[string]string {
	replace := strings.NewReplacer(oldNew...).Replace
	return map[string]string{
		"crossplane.yaml":       replace(Package),
		"apis/xrd.yaml":         replace(XRD),
		"apis/composition.yaml": replace(Composition),
		"examples/disk.yaml":    replace(Example),
	}
}
