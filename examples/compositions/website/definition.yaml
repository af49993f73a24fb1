apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: websites.platform.example.com
spec:
  scope: Namespaced
  group: platform.example.com
  names:
    kind: Website
    plural: websites
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
              message: the name becomes that of a Service, so it must start with a letter and have no dot
          properties:
            spec:
              type: object
              required: [image]
              properties:
                image:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9./:@_-]*$
                  maxLength: 255
                port:
                  type: integer
                  minimum: 1
                  maximum: 65535
                  default: 8080
                size:
                  type: string
                  enum: [small, large]
                  default: small
            status:
              type: object
              properties:
                readyReplicas:
                  type: integer
