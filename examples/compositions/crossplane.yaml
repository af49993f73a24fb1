apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
metadata:
  name: example-compositions
spec:
  crossplane:
    version: ">=v2.0.0-0"
  dependsOn:
    - function: xpkg.crossplane.io/crossplane-contrib/function-go-templating
      version: ">=v0.13.3"
    - function: xpkg.crossplane.io/crossplane-contrib/function-patch-and-transform
      version: ">=v0.11.3"
    - function: xpkg.crossplane.io/crossplane-contrib/function-auto-ready
      version: ">=v0.6.0"
