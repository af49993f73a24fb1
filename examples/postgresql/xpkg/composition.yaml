# Written by `cuegate convert`. Change the bundle, not this file.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  labels:
    appslap.io/maintainer: platform-team
    appslap.io/managed-by: servicebundle
    appslap.io/servicebundle: postgresql
  name: xpostgresqls.appslap.io
spec:
  compositeTypeRef:
    apiVersion: appslap.io/v1alpha1
    kind: XPostgreSQL
  mode: Pipeline
  pipeline:
  - functionRef:
      name: crossplane-contrib-function-go-templating
    input:
      apiVersion: gotemplating.fn.crossplane.io/v1beta1
      inline:
        template: |
          {{- $xr := .observed.composite.resource }}
          ---
          apiVersion: helm.m.crossplane.io/v1beta1
          kind: Release
          metadata:
            name: {{ $xr.metadata.name | quote }}
            annotations:
              {{ setResourceNameAnnotation "release" }}
          spec:
            forProvider:
              chart:
                repository: {{ toJson "https://cloudnative-pg.github.io/charts" }}
                name: {{ toJson "cluster" }}
                version: {{ toJson "0.3.1" }}
              values: {{ toJson (dict "cluster" (dict "initdb" (dict "database" (dig "spec" "parameters" "service" "database" nil $xr)) "instances" (dig "spec" "parameters" "instances" nil $xr) "postgresql" (dict "parameters" (omit (dict "max_connections" (dig "spec" "parameters" "service" "maxConnections" nil $xr)) (ternary "max_connections" "" (kindIs "invalid" (dig "spec" "parameters" "service" "maxConnections" nil $xr))))) "resources" (dict "requests" (dict "cpu" (dig "spec" "parameters" "size" "cpu" (dig (dig "spec" "parameters" "plan" nil $xr) nil (dict "large" "4" "medium" "1" "small" "250m")) $xr) "memory" (dig "spec" "parameters" "size" "memory" (dig (dig "spec" "parameters" "plan" nil $xr) nil (dict "large" "16Gi" "medium" "4Gi" "small" "1Gi")) $xr))) "storage" (dict "size" (dig "spec" "parameters" "size" "disk" (dig (dig "spec" "parameters" "plan" nil $xr) nil (dict "large" "200Gi" "medium" "50Gi" "small" "10Gi")) $xr))) "fullnameOverride" (join "" (list (dig "metadata" "name" nil $xr))) "mode" "standalone" "type" "postgresql" "version" (dict "postgresql" (dig "spec" "parameters" "service" "version" nil $xr))) }}
          {{- with (dict "PGDATABASE" (dict "path" ".spec.parameters.service.database" "source" "claim_param" "value" (dig "spec" "parameters" "service" "database" nil $xr)) "PGHOST" (dict "source" "template" "value" (join "" (list (dig "metadata" "name" nil $xr) "-rw." (dig "metadata" "namespace" nil $xr) ".svc"))) "PGPORT" (dict "source" "const" "value" "5432")) }}
          ---
          apiVersion: v1
          kind: Secret
          metadata:
            name: {{ printf "%s-connection" $xr.metadata.name | quote }}
            annotations:
              {{ setResourceNameAnnotation "connection" }}
              gotemplating.fn.crossplane.io/ready: "True"
          data:
            {{- range $key, $entry := . }}
            {{- if hasKey $entry "value" }}
            {{ toJson $key }}: {{ $entry.value | toString | b64enc | quote }}
            {{- end }}
            {{- end }}
          {{- end }}
      kind: GoTemplate
      source: Inline
    step: provisioning
  - functionRef:
      name: crossplane-contrib-function-go-templating
    input:
      apiVersion: gotemplating.fn.crossplane.io/v1beta1
      inline:
        template: |
          {{- $xr := .observed.composite.resource }}
          {{- with (list (dict "expr" (join "" (list "cnpg_collector_up{namespace=\"" (dig "metadata" "namespace" nil $xr) "\", cluster=\"" (dig "metadata" "name" nil $xr) "\"} < 1")) "for" "3m" "name" "PostgreSQLUnreachable" "severity" "critical" "summary" "The exporter in {{ $labels.pod }} cannot reach its server.")) }}
          ---
          apiVersion: monitoring.coreos.com/v1
          kind: PrometheusRule
          metadata:
            name: {{ $xr.metadata.name | quote }}
            annotations:
              {{ setResourceNameAnnotation "alerts" }}
              gotemplating.fn.crossplane.io/ready: "True"
          spec:
            groups:
              - name: {{ $xr.metadata.name | quote }}
                rules:
                  {{- range . }}
                  {{- $annotations := merge (pick . "summary" "description") (.annotations | default dict) }}
                  {{- with .runbookURL }}{{ $_ := set $annotations "runbook_url" . }}{{ end }}
                  - alert: {{ toJson .name }}
                    expr: {{ toJson .expr }}
                    {{- with .for }}
                    for: {{ toJson . }}
                    {{- end }}
                    labels: {{ merge (pick . "severity") (.labels | default dict) | toJson }}
                    annotations: {{ toJson $annotations }}
                  {{- end }}
          {{- end }}
      kind: GoTemplate
      source: Inline
    step: monitoring
  - functionRef:
      name: crossplane-contrib-function-auto-ready
    step: custom-2
