apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: workspace
spec:
  compositeTypeRef:
    apiVersion: platform.example.com/v1alpha1
    kind: Workspace
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef:
        name: crossplane-contrib-function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        patchSets:
          - name: identity
            patches:
              - fromFieldPath: metadata.name
                toFieldPath: metadata.name
              - fromFieldPath: spec.team
                toFieldPath: metadata.labels[platform.example.com/team]
        resources:
          - name: account
            base:
              apiVersion: v1
              kind: ServiceAccount
              automountServiceAccountToken: false
            patches:
              - type: PatchSet
                patchSetName: identity
              - type: ToCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: status.serviceAccount
            readinessChecks:
              - type: None
          - name: settings
            base:
              apiVersion: v1
              kind: ConfigMap
            patches:
              - type: PatchSet
                patchSetName: identity
              - fromFieldPath: spec.stage
                toFieldPath: data.LOG_LEVEL
                transforms:
                  - type: map
                    map:
                      development: debug
                      production: warn
            readinessChecks:
              - type: None
