apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: subnets.network.nimbus.m.example.com
spec:
  group: network.nimbus.m.example.com
  names:
    kind: Subnet
    listKind: SubnetList
    plural: subnets
    singular: subnet
    categories: [crossplane, managed, nimbus]
  scope: Namespaced
  versions:
  - name: v1beta1
    served: true
    storage: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: A range of a VPC.
        type: object
        required: [spec]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            required: [forProvider]
            x-kubernetes-validations:
            - rule: >-
                !('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)
                || has(self.forProvider.cidrBlock)
              message: spec.forProvider.cidrBlock is a required parameter
            properties:
              forProvider:
                type: object
                required: [region]
                properties:
                  region:
                    description: The region that the resource is managed in.
                    type: string
                  cidrBlock:
                    description: The IPv4 range. Changing it forces a new resource to be created.
                    type: string
                  vpcId:
                    description: The ID of the VPC. Changing it forces a new resource to be created.
                    type: string
                  vpcIdRef:
                    description: Reference to a VPC in network to populate vpcId.
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      namespace: {type: string}
                  vpcIdSelector:
                    description: Selector for a VPC in network to populate vpcId.
                    type: object
                    properties:
                      matchControllerRef: {type: boolean}
                      matchLabels:
                        type: object
                        additionalProperties: {type: string}
                      namespace: {type: string}
                  tags:
                    description: Key-value map of resource tags.
                    type: object
                    additionalProperties: {type: string}
                    x-kubernetes-map-type: granular
              managementPolicies:
                type: array
                default: ["*"]
                items:
                  type: string
                  enum: [Observe, Create, Update, Delete, LateInitialize, "*"]
              providerConfigRef:
                type: object
                default: {kind: ClusterProviderConfig, name: default}
                required: [kind, name]
                properties:
                  kind: {type: string}
                  name: {type: string}
              writeConnectionSecretToRef:
                type: object
                required: [name]
                properties:
                  name: {type: string}
          status:
            type: object
            properties:
              atProvider:
                type: object
                properties:
                  id: {type: string}
                  vpcId: {type: string}
              observedGeneration: {type: integer, format: int64}
              conditions:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [lastTransitionTime, reason, status, type]
                  properties:
                    lastTransitionTime: {type: string, format: date-time}
                    message: {type: string}
                    observedGeneration: {type: integer, format: int64}
                    reason: {type: string}
                    status: {type: string}
                    type: {type: string}
