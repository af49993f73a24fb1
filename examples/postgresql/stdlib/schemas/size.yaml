type: object
description: Replaces single settings of the plan.
properties:
  cpu:
    type: string
    pattern: ^[1-9][0-9]{0,4}m?$
  memory:
    type: string
    pattern: ^[1-9][0-9]{0,4}(Mi|Gi)$
  disk:
    type: string
    pattern: ^[1-9][0-9]{0,4}(Gi|Ti)$
