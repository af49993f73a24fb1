# What the platform has granted Crossplane, from `cuegate generate --rbac`.
rbac:
  granted: [Certificate, ExternalSecret, HTTPRoute, HorizontalPodAutoscaler, Ingress, NetworkPolicy, PodDisruptionBudget]

policy:
  podSecurity: restricted
  forbidSecretValues: true
  maxReplicas: 20
