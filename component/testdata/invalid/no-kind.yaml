# line 3: both group and kind
requires:
  crds: [{group: a.io}]
