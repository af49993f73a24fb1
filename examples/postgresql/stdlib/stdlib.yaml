apiVersion: slapper.appslap.io/v1alpha1
kind: Stdlib
metadata:
  name: example
  version: 0.1.0
steps:
  - kind: provisioning
    function: &templating
      name: xpkg.crossplane.io/crossplane-contrib/function-go-templating
      versionConstraint: ">=v0.13.3"
    inputTemplates:
      helm: steps/helm.yaml
      plain_manifests: steps/manifests.yaml
  - kind: monitoring
    function: *templating
    inputFile: steps/monitoring.yaml
schemaFragments:
  size: schemas/size.yaml
