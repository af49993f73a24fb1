# line 3: unknown field requires.crds[0].versions
requires:
  crds: [{group: a.io, kind: A, versions: [v1]}]
