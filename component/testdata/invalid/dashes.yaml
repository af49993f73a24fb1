# line 3: the name of a flag
requires:
  containers: [{name: a, args: {accepted: [--]}}]
