apiVersion: platform.example.com/v1alpha1
kind: Workspace
metadata:
  name: checkout
  namespace: default
spec:
  team: payments
  stage: production
