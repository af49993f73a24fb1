# What the cluster holds before the differential test starts.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.sql.example.org}
spec:
  group: sql.example.org
  scope: Namespaced
  names: {kind: Database, plural: databases}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [engine]
            x-kubernetes-validations:
            - {rule: self.min <= self.size, message: min must not exceed size}
            properties:
              engine: {type: string, enum: [postgres, mysql]}
              region:
                type: string
                x-kubernetes-validations: [{rule: self == oldSelf, message: region is immutable}]
              size: {type: integer, format: int32, default: 10, maximum: 100}
              min: {type: integer, default: 2}
              ratio: {type: number, minimum: 0, exclusiveMinimum: true}
              port: {x-kubernetes-int-or-string: true}
              comment: {type: string, nullable: true, maxLength: 20}
              tags: {type: object, maxProperties: 2, additionalProperties: {type: string}}
              zones: {type: array, minItems: 1, x-kubernetes-list-type: set, items: {type: string}}
              users:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, pattern: "^[a-z]+$"}
                    role: {type: string, default: reader}
              source:
                type: object
                properties: {url: {type: string, format: uri}, path: {type: string}}
                oneOf: [{required: [url]}, {required: [path]}]
              options: {type: object, x-kubernetes-preserve-unknown-fields: true}
              manifest: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: growable}
provisioner: disk.example.org
allowVolumeExpansion: true
