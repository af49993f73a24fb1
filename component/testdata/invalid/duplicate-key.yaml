# line 4: secrets
requires:
  secrets: []
  secrets: []
