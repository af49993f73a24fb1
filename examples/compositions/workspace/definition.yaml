apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: workspaces.platform.example.com
spec:
  scope: Namespaced
  group: platform.example.com
  names:
    kind: Workspace
    plural: workspaces
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [team]
              properties:
                team:
                  type: string
                  pattern: ^[a-z]([-a-z0-9]{0,30}[a-z0-9])?$
                stage:
                  type: string
                  enum: [development, production]
                  default: development
            status:
              type: object
              properties:
                serviceAccount:
                  type: string
