# pre-commit never passes a deleted file, so the hooks always run and also ask git what is staged.
# The names that it does pass serve `pre-commit run --all-files`; none may look like a flag.
- id: cuegate
  name: cuegate
  description: Check the Crossplane APIs that the commit touches. Builds cuegate from source.
  entry: cuegate check --staged
  language: golang
  exclude: ^-
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
- id: cuegate-system
  name: cuegate
  description: Check the Crossplane APIs that the commit touches, with the cuegate on the PATH.
  entry: cuegate check --staged
  language: system
  exclude: ^-
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
