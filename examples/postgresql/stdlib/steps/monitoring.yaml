# One PrometheusRule with the step's alerts.
apiVersion: gotemplating.fn.crossplane.io/v1beta1
kind: GoTemplate
source: Inline
inline:
  template: |
    {{- $xr := .observed.composite.resource }}
    {{- with {$slapperRef: step.alerts.gotemplate} }}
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
