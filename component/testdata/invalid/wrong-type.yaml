# line 3: expected a list
requires:
  secrets: credentials
