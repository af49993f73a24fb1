# line 3: a group holds no version
requires:
  crds: [{group: a.io/v1, kind: A}]
