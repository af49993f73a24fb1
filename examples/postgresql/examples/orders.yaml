apiVersion: appslap.io/v1alpha1
kind: XPostgreSQL
metadata:
  name: orders
  namespace: shop
spec:
  parameters:
    plan: medium
    instances: 3
    size:
      disk: 80Gi
    service:
      database: orders
