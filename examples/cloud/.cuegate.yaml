crds:
  paths: [provider-nimbus]
