# line 3: did you mean "configMaps"
requires:
  configmaps: [{name: a}]
