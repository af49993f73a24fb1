apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: inputs.cuefn.meigma.io
spec:
  group: cuefn.meigma.io
  names:
    categories: [crossplane]
    kind: Input
    listKind: InputList
    plural: inputs
    singular: input
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: Input names the CUE module that a Composition step renders.
          type: object
          required: [module]
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            module:
              description: The module's path and version, such as example.com/web@v0.1.0.
              type: string
            expectedDigest:
              description: The digest that the module's OCI manifest must have, as sha256:HEX.
              type: string
            dependencyDigests:
              description: The digest of each of the module's dependencies, by path@version.
              type: object
              additionalProperties:
                type: string
