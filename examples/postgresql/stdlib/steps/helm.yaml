# A Helm release, and a Secret with the credentials that the composite alone determines.
apiVersion: gotemplating.fn.crossplane.io/v1beta1
kind: GoTemplate
source: Inline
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
          repository: {{ toJson {$slapperRef: renderer.spec.repository.gotemplate} }}
          name: {{ toJson {$slapperRef: renderer.spec.chart.gotemplate} }}
          version: {{ toJson {$slapperRef: renderer.spec.version.gotemplate} }}
        values: {{ toJson {$slapperRef: renderer.values.gotemplate} }}
    {{- with {$slapperRef: credentials.valueMapping.gotemplate} }}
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
