# line 3: a key cannot be empty
requires:
  configMaps: [{name: a, keys: [""]}]
