# line 4: a second YAML document
requires: {}
---
requires: {}
