# Each template as it stands, with the value mappings applied.
apiVersion: krm.kcl.dev/v1alpha1
kind: KCLInput
spec:
  source: |
    oxr = option("params").oxr
    _templates = {$slapperRef: renderer.templates.kcl}
    items = [
        body | {metadata: {annotations: {"krm.kcl.dev/composition-resource-name": key}}}
        for key, body in _templates
    ]
