# PostgreSQL as a ServiceBundle. `cuegate convert` writes xpkg/ from this file.
meta:
  name: postgresql
  author: platform-team
  version: 0.1.0
  stdlib: ./stdlib

claim:
  kind: PostgreSQL
  shortNames: [xpg]
  simpleSchema:
    version: string | enum="16,17" default="17" description="The major version of PostgreSQL."
    database: string | default="app" pattern="^[a-z][a-z0-9_]*$" maxLength=63 immutable=true description="The database that is created at first start."
    maxConnections: integer | minimum=10 maximum=1000 description="Left out, the server's own default applies."

renderer:
  type: helm
  repository: https://cloudnative-pg.github.io/charts
  chart: cluster
  version: 0.3.1
  values:
    fullnameOverride: "{{ $xr.metadata.name }}"
    type: postgresql
    mode: standalone
  valueMapping:
    - claimPath: .spec.parameters.service.version
      target: version.postgresql
    - claimPath: .spec.parameters.service.database
      target: cluster.initdb.database
    - claimPath: .spec.parameters.service.maxConnections
      target: cluster.postgresql.parameters.max_connections
    - claimPath: .spec.parameters.instances
      target: cluster.instances
    # size comes from the stdlib. What a composite leaves out of it is taken from its plan.
    - claimPath: .spec.parameters.size.cpu
      target: cluster.resources.requests.cpu
    - claimPath: .spec.parameters.size.memory
      target: cluster.resources.requests.memory
    - claimPath: .spec.parameters.size.disk
      target: cluster.storage.size

pipeline:
  - kind: provisioning
  - kind: monitoring
    alerts:
      - name: PostgreSQLUnreachable
        expr: cnpg_collector_up{namespace="{{ $xr.metadata.namespace }}", cluster="{{ $xr.metadata.name }}"} < 1
        for: 3m
        severity: critical
        summary: The exporter in {{ $labels.pod }} cannot reach its server.
  - kind: custom
    function:
      name: xpkg.crossplane.io/crossplane-contrib/function-auto-ready
      versionConstraint: ">=v0.5.0"

credentials:
  valueMapping:
    PGHOST:
      source: template
      value: "{{ $xr.metadata.name }}-rw.{{ $xr.metadata.namespace }}.svc"
    PGPORT:
      source: const
      value: "5432"
    PGDATABASE:
      source: claim_param
      path: .spec.parameters.service.database

plans:
  small: {cpu: 250m, memory: 1Gi, disk: 10Gi}
  medium: {cpu: "1", memory: 4Gi, disk: 50Gi}
  large: {cpu: "4", memory: 16Gi, disk: 200Gi}
