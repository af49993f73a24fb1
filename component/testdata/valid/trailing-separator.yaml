requires:
  containers: [{name: a, args: {required: [--a]}}]
---
