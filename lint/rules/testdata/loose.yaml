apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: caches.acme.io}
spec:
  group: acme.io
  names: {kind: Cache, plural: caches}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                a: {type: string, default: a}
                b: {type: string, default: a}
                c: {type: string, default: a}
                d: {type: string, default: a}
                e: {type: string, default: a}
                f: {type: string, default: a}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: cache}
spec:
  compositeTypeRef:
    apiVersion: acme.io/v1
    kind: Cache
  pipeline:
    - step: render
      functionRef:
        name: function-go-templating
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            apiVersion: v1
            kind: ConfigMap
            metadata:
              annotations: {gotemplating.fn.crossplane.io/composition-resource-name: settings}
              labels:
                a: {{ .observed.composite.resource.spec.a | quote }}
                b: {{ .observed.composite.resource.spec.b | quote }}
                c: {{ .observed.composite.resource.spec.c | quote }}
                d: {{ .observed.composite.resource.spec.d | quote }}
                e: {{ .observed.composite.resource.spec.e | quote }}
                f: {{ .observed.composite.resource.spec.f | quote }}
