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
      name: crossplane-contrib-function-kcl
    input:
      apiVersion: krm.kcl.dev/v1alpha1
      kind: KCLInput
      spec:
        source: |
          oxr = option("params").oxr
          _credentials = {"PGDATABASE": {"path": ".spec.parameters.service.database", "source": "claim_param", "value": oxr.spec.parameters.service.database}, "PGHOST": {"source": "template", "value": (oxr.metadata.name + "-rw." + oxr.metadata.namespace + ".svc")}, "PGPORT": {"source": "const", "value": "5432"}} or {}
          items = [
              {
                  apiVersion: "helm.m.crossplane.io/v1beta1"
                  kind: "Release"
                  metadata: {
                      name: oxr.metadata.name
                      annotations: {"krm.kcl.dev/composition-resource-name": "release"}
                  }
                  spec: {
                      forProvider: {
                          chart: {
                              repository: "https://cloudnative-pg.github.io/charts"
                              name: "cluster"
                              version: "0.3.1"
                          }
                          values: {"cluster": {"initdb": {"database": oxr.spec.parameters.service.database}, "instances": oxr.spec.parameters.instances, "postgresql": {"parameters": {"max_connections": (oxr?.spec?.parameters?.service?.maxConnections if oxr?.spec?.parameters?.service?.maxConnections not in [None, Undefined] else Undefined)}}, "resources": {"requests": {"cpu": (oxr?.spec?.parameters?.size?.cpu if oxr?.spec?.parameters?.size?.cpu not in [None, Undefined] else ("4" if oxr.spec.parameters.plan == "large" else ("1" if oxr.spec.parameters.plan == "medium" else ("250m" if oxr.spec.parameters.plan == "small" else Undefined)))), "memory": (oxr?.spec?.parameters?.size?.memory if oxr?.spec?.parameters?.size?.memory not in [None, Undefined] else ("16Gi" if oxr.spec.parameters.plan == "large" else ("4Gi" if oxr.spec.parameters.plan == "medium" else ("1Gi" if oxr.spec.parameters.plan == "small" else Undefined))))}}, "storage": {"size": (oxr?.spec?.parameters?.size?.disk if oxr?.spec?.parameters?.size?.disk not in [None, Undefined] else ("200Gi" if oxr.spec.parameters.plan == "large" else ("50Gi" if oxr.spec.parameters.plan == "medium" else ("10Gi" if oxr.spec.parameters.plan == "small" else Undefined))))}}, "fullnameOverride": (oxr.metadata.name), "mode": "standalone", "type": "postgresql", "version": {"postgresql": oxr.spec.parameters.service.version}}
                      }
                  }
              }
              {
                  apiVersion: "v1"
                  kind: "Secret"
                  metadata: {
                      name: oxr.metadata.name + "-connection"
                      annotations: {"krm.kcl.dev/composition-resource-name": "connection", "krm.kcl.dev/ready": "True"}
                  }
                  stringData: {key: str(entry.value) for key, entry in _credentials if entry.value not in [None, Undefined]}
              }
          ]
    step: provisioning
  - functionRef:
      name: crossplane-contrib-function-kcl
    input:
      apiVersion: krm.kcl.dev/v1alpha1
      kind: KCLInput
      spec:
        source: |
          oxr = option("params").oxr
          _alerts = [{"expr": ("cnpg_collector_up{namespace=\"" + oxr.metadata.namespace + "\", cluster=\"" + oxr.metadata.name + "\"} < 1"), "for": "3m", "name": "PostgreSQLUnreachable", "severity": "critical", "summary": "The exporter in {{ $labels.pod }} cannot reach its server."}] or []
          _rules = [{
              alert: a.name
              expr: a.expr
              "for": a["for"]
              labels: {**(a.labels or {}), severity = a.severity}
              annotations: {**(a.annotations or {}), summary = a.summary, description = a.description, runbook_url = a.runbookURL}
          } for a in _alerts]
          items = [{
              apiVersion: "monitoring.coreos.com/v1"
              kind: "PrometheusRule"
              metadata: {
                  name: oxr.metadata.name
                  annotations: {"krm.kcl.dev/composition-resource-name": "alerts", "krm.kcl.dev/ready": "True"}
              }
              spec: {groups: [{name: oxr.metadata.name, rules: _rules}]}
          }]
    step: monitoring
  - functionRef:
      name: crossplane-contrib-function-auto-ready
    step: custom-2
