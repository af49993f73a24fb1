# line 3: unknown field requires.services
requires:
  services: [{name: a}]
