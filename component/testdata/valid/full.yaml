---
# Every field. cuegate's own parser reads these files too, so the two cannot drift apart.
requires:
  crds:
    - {group: example.io, kind: Widget, version: v1}
    - {group: example.io, kind: Gadget}
  secrets:
    - {name: credentials, keys: [URL, TOKEN]}
    - {name: registry-ca, namespace: kube-system}
  configMaps:
    - {name: settings, keys: [region]}
  containers:
    - name: manager
      image: registry.example/platform/*
      env: [WATCH_NAMESPACE, SERVICE_TOKEN]
      args:
        required: [--namespace]
        accepted: [-namespace, --leader-elect]
    - args: {accepted: []}
