# Written by `cuegate convert`. Change the bundle, not this file.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  labels:
    appslap.io/maintainer: platform-team
    appslap.io/managed-by: servicebundle
    appslap.io/servicebundle: postgresql
  name: xpostgresqls.appslap.io
spec:
  group: appslap.io
  names:
    kind: XPostgreSQL
    plural: xpostgresqls
    shortNames:
    - xpg
  scope: Namespaced
  versions:
  - name: v1alpha1
    referenceable: true
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              parameters:
                default: {}
                description: What a user chooses.
                properties:
                  instances:
                    default: 1
                    description: How many instances of the service run.
                    minimum: 1
                    type: integer
                  maintenance:
                    default: {}
                    description: When maintenance may take place.
                    properties:
                      schedule:
                        default: 0 3 * * 0
                        description: The start of the maintenance window, as a cron
                          expression.
                        type: string
                    type: object
                  plan:
                    default: small
                    description: The size of the service.
                    enum:
                    - small
                    - medium
                    - large
                    type: string
                  service:
                    default: {}
                    description: The settings of this service.
                    properties:
                      database:
                        default: app
                        description: The database that is created at first start.
                        maxLength: 63
                        pattern: ^[a-z][a-z0-9_]*$
                        type: string
                        x-kubernetes-validations:
                        - message: field is immutable
                          rule: self == oldSelf
                      maxConnections:
                        description: Left out, the server's own default applies.
                        maximum: 1000
                        minimum: 10
                        type: integer
                      version:
                        default: "17"
                        description: The major version of PostgreSQL.
                        enum:
                        - "16"
                        - "17"
                        type: string
                    type: object
                  size:
                    description: Replaces single settings of the plan.
                    properties:
                      cpu:
                        pattern: ^[1-9][0-9]{0,4}m?$
                        type: string
                      disk:
                        pattern: ^[1-9][0-9]{0,4}(Gi|Ti)$
                        type: string
                      memory:
                        pattern: ^[1-9][0-9]{0,4}(Mi|Gi)$
                        type: string
                    type: object
                type: object
            type: object
          status:
            properties:
              ready:
                description: Whether the service can be used.
                type: boolean
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
