# line 3: the name of a variable
requires:
  containers: [{name: a, env: [A=b]}]
