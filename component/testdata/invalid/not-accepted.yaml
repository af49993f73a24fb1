# line 6: --a is required, but is not among
requires:
  containers:
    - args:
        accepted: [--b]
        required: [--a]
