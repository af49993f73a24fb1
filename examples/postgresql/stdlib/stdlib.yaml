apiVersion: slapper.appslap.io/v1alpha1
kind: Stdlib
metadata:
  name: example
  version: 0.1.0
steps:
  - kind: provisioning
    function: &kcl
      name: xpkg.crossplane.io/crossplane-contrib/function-kcl
      versionConstraint: ">=v0.11.0"
    inputTemplates:
      helm: steps/helm.yaml
      plain_manifests: steps/manifests.yaml
  - kind: monitoring
    function: *kcl
    inputFile: steps/monitoring.yaml
schemaFragments:
  size: schemas/size.yaml
