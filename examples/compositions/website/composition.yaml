apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: website
spec:
  compositeTypeRef:
    apiVersion: platform.example.com/v1alpha1
    kind: Website
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef:
        name: crossplane-contrib-function-go-templating
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{- $xr := .observed.composite.resource }}
            {{- $name := $xr.metadata.name | quote }}
            ---
            apiVersion: apps/v1
            kind: Deployment
            metadata:
              name: {{ $name }}
              annotations:
                {{ setResourceNameAnnotation "deployment" }}
            spec:
              replicas: {{ if eq $xr.spec.size "large" }}3{{ else }}1{{ end }}
              selector:
                matchLabels:
                  app.kubernetes.io/name: {{ $name }}
              template:
                metadata:
                  labels:
                    app.kubernetes.io/name: {{ $name }}
                spec:
                  containers:
                    - name: web
                      image: {{ $xr.spec.image | quote }}
                      ports:
                        - name: http
                          containerPort: {{ $xr.spec.port }}
            ---
            apiVersion: v1
            kind: Service
            metadata:
              name: {{ $name }}
              annotations:
                {{ setResourceNameAnnotation "service" }}
            spec:
              selector:
                app.kubernetes.io/name: {{ $name }}
              ports:
                - port: 80
                  targetPort: http
            ---
            apiVersion: {{ $xr.apiVersion }}
            kind: {{ $xr.kind }}
            status:
              readyReplicas: {{ dig "resources" "deployment" "resource" "status" "readyReplicas" 0 .observed }}
    - step: ready
      functionRef:
        name: crossplane-contrib-function-auto-ready
