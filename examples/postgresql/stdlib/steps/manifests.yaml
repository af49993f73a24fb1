# Each template as it stands, with the value mappings applied.
apiVersion: gotemplating.fn.crossplane.io/v1beta1
kind: GoTemplate
source: Inline
inline:
  template: |
    {{- $xr := .observed.composite.resource }}
    {{- range $key, $object := {$slapperRef: renderer.templates.gotemplate} }}
    {{- $annotations := dict "gotemplating.fn.crossplane.io/composition-resource-name" $key }}
    ---
    {{ mergeOverwrite $object (dict "metadata" (dict "annotations" $annotations)) | toJson }}
    {{- end }}
