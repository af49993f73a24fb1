# line 3: group must not contain a version
requires:
  crds: [{group: a.io/v1, kind: A}]
