# A made-up provider, with CRDs in the shape that upjet gives the AWS, Azure and GCP providers.
apiVersion: meta.pkg.crossplane.io/v1
kind: Provider
metadata:
  name: provider-nimbus
spec:
  capabilities: [safe-start]
