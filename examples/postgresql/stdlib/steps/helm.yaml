# A Helm release, and a Secret with the credentials that the composite alone determines.
apiVersion: krm.kcl.dev/v1alpha1
kind: KCLInput
spec:
  source: |
    oxr = option("params").oxr
    _credentials = {$slapperRef: credentials.valueMapping.kcl} or {}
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
                        repository: {$slapperRef: renderer.spec.repository.kcl}
                        name: {$slapperRef: renderer.spec.chart.kcl}
                        version: {$slapperRef: renderer.spec.version.kcl}
                    }
                    values: {$slapperRef: renderer.values.kcl}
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
