apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: apps
spec:
  compositeTypeRef:
    apiVersion: example.org/v1
    kind: App
  mode: Pipeline
  pipeline:
    - step: environment
      functionRef:
        name: function-environment-configs
      input:
        apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
        kind: Input
        spec:
          environmentConfigs:
            - ref:
                name: base
    - step: workload
      functionRef:
        name: function-go-templating
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{- define "labels" }}
            app.kubernetes.io/name: {{ .metadata.name | quote }}
            app.kubernetes.io/managed-by: crossplane
            {{- end }}
            {{- $xr := .observed.composite.resource }}
            {{- $env := index .context "apiextensions.crossplane.io/environment" }}
            ---
            apiVersion: apps/v1
            kind: Deployment
            metadata:
              name: {{ $xr.metadata.name }}
              annotations:
                {{ setResourceNameAnnotation "deployment" }}
              labels: {{- include "labels" $xr | nindent 4 }}
            spec:
              replicas: {{ $xr.spec.count | default 1 }}
              selector:
                matchLabels: {{- include "labels" $xr | nindent 6 }}
              template:
                metadata:
                  labels: {{- include "labels" $xr | nindent 8 }}
                spec:
                  containers:
                    - name: main
                      image: {{ $xr.spec.text | quote }}
                      ports:
                        {{- range $xr.spec.items }}
                        - name: {{ .name }}
                          containerPort: {{ .port }}
                        {{- end }}
                      env:
                        - name: REGION
                          value: {{ $env.region | quote }}
            ---
            apiVersion: v1
            kind: Service
            metadata:
              name: {{ $xr.metadata.name }}
              annotations:
                {{ setResourceNameAnnotation "service" }}
            spec:
              selector: {{- include "labels" $xr | nindent 4 }}
              ports:
                {{- range $xr.spec.items }}
                - name: {{ .name }}
                  port: {{ .port }}
                {{- end }}
            ---
            apiVersion: {{ $xr.apiVersion }}
            kind: {{ $xr.kind }}
            status:
              replicas: {{ dig "status" "availableReplicas" 0 (getComposedResource . "deployment") }}
    - step: database
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: database
            base:
              apiVersion: sql.example.org/v1
              kind: Database
              spec:
                forProvider:
                  engine: postgres
            patches:
              - type: FromEnvironmentFieldPath
                fromFieldPath: region
                toFieldPath: spec.forProvider.region
              - fromFieldPath: spec.tags
                toFieldPath: spec.forProvider.tags
              - fromFieldPath: spec.tier
                toFieldPath: spec.forProvider.class
                transforms:
                  - type: map
                    map: {small: db.small, large: db.large}
              - fromFieldPath: metadata.uid
                toFieldPath: spec.writeConnectionSecretToRef.name
                transforms:
                  - type: string
                    string: {type: Format, fmt: "%s-database"}
              - type: ToCompositeFieldPath
                fromFieldPath: status.atProvider.host
                toFieldPath: status.host
