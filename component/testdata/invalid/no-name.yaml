# line 3: a name is required
requires:
  secrets: [{keys: [a]}]
