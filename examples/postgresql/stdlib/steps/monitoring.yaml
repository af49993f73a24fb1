# One PrometheusRule with the step's alerts.
apiVersion: krm.kcl.dev/v1alpha1
kind: KCLInput
spec:
  source: |
    oxr = option("params").oxr
    _alerts = {$slapperRef: step.alerts.kcl} or []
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
