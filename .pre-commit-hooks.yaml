# pre-commit never passes a deleted file, so the hooks always run and ask git what is staged.
- id: cuegate
  name: cuegate
  description: Check the Crossplane APIs that the commit touches. Builds cuegate from source.
  entry: cuegate check --staged
  language: golang
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
- id: cuegate-system
  name: cuegate
  description: Check the Crossplane APIs that the commit touches, with the cuegate on the PATH.
  entry: cuegate check --staged
  language: system
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
