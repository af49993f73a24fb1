# Written by `cuegate convert`. Change the bundle, not this file.
apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
metadata:
  name: postgresql
spec:
  dependsOn:
  - function: xpkg.crossplane.io/crossplane-contrib/function-go-templating
    version: '>=v0.13.3'
  - function: xpkg.crossplane.io/crossplane-contrib/function-auto-ready
    version: '>=v0.5.0'
