name: cuegate
description: Check Crossplane Compositions, XRDs and CUE modules, review what a change breaks, and publish on a tag.
branding:
  icon: shield
  color: blue

inputs:
  paths:
    description: Where to look for Compositions, XRDs and CUE modules, one path per line.
    default: .
  base:
    description: The revision to review the change against, or "none". By default it follows the event.
    default: ""
  changed:
    description: Check only the APIs that the change touches.
    default: "false"
  fail-on:
    description: The lowest severity that fails the job (error, warning, notice or never). With new-error or new-warning, findings that the base has too do not fail it.
    default: error
  breaking-label:
    description: The pull request label that acknowledges a breaking change.
    default: breaking-change
  live:
    description: Also check against the cluster of the job's kubeconfig.
    default: "false"
  comment:
    description: Keep one comment on the pull request. Needs write permission for pull-requests.
    default: "true"
  suggestions:
    description: Offer automatic fixes as review suggestions. Needs write permission for pull-requests.
    default: "true"
  check-run:
    description: Put every finding in a check run. Needs write permission for checks.
    default: "true"
  name:
    description: A name for the comment and the check run, if the Action runs more than once on a pull request.
    default: ""
  publish:
    description: Publish when the ref is a version tag. Needs write permission for packages.
    default: "true"
  force:
    description: Publish even a version that Crossplane cannot upgrade to.
    default: "false"
  registry:
    description: HOST/PREFIX to publish under. By default that of .cuegate.yaml, or else the repository's own GHCR namespace.
    default: ""
  registry-username:
    description: The user for the registry. By default the actor.
    default: ""
  registry-password:
    description: The password for the registry. GitHub's own registry gets the token by default.
    default: ""
  release:
    description: Put the release record and the API changes on the tag's GitHub release. Needs write permission for contents.
    default: "true"
  token:
    description: The token for GitHub's API, for fetching the base and for GitHub's registry.
    default: ${{ github.token }}
  binary:
    description: The path of a cuegate binary to use instead of downloading or building one.
    default: ""
  releases-url:
    description: Where the archives of cuegate's releases are, if this copy of the Action is a mirror without them. The version and the file's name are added to it.
    default: ""
  install-only:
    description: Only put cuegate on the PATH of later steps.
    default: "false"

outputs:
  result:
    description: pass, fail, or error where cuegate could not finish.
    value: ${{ steps.run.outputs.result }}
  errors:
    description: The number of errors.
    value: ${{ steps.run.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.run.outputs.warnings }}
  notices:
    description: The number of notices.
    value: ${{ steps.run.outputs.notices }}
  modules:
    description: The folders of the APIs that were checked, as a JSON list.
    value: ${{ steps.run.outputs.modules }}
  changed-modules:
    description: The folders of the APIs that the change touches, as a JSON list.
    value: ${{ steps.run.outputs.changed-modules }}
  json-file:
    description: The path of the report as JSON.
    value: ${{ steps.run.outputs.json-file }}
  sarif-file:
    description: The path of the report as SARIF.
    value: ${{ steps.run.outputs.sarif-file }}
  junit-file:
    description: The path of the report as JUnit XML.
    value: ${{ steps.run.outputs.junit-file }}
  markdown-file:
    description: The path of the report as Markdown.
    value: ${{ steps.run.outputs.markdown-file }}
  version:
    description: The version that was published; empty where none was.
    value: ${{ steps.run.outputs.version }}
  configuration-repository:
    description: The OCI repository of the published Configuration.
    value: ${{ steps.run.outputs.configuration-repository }}
  configuration-digest:
    description: The digest of the published Configuration.
    value: ${{ steps.run.outputs.configuration-digest }}
  function-repository:
    description: The OCI repository of the published function image.
    value: ${{ steps.run.outputs.function-repository }}
  function-digest:
    description: The digest of the published function image.
    value: ${{ steps.run.outputs.function-digest }}
  module-repository:
    description: The OCI repository of the published CUE module.
    value: ${{ steps.run.outputs.module-repository }}
  module-digest:
    description: The digest of the published CUE module.
    value: ${{ steps.run.outputs.module-digest }}
  record-file:
    description: The path of the release record.
    value: ${{ steps.run.outputs.record-file }}
  manifests-file:
    description: The path of the manifests that install the release.
    value: ${{ steps.run.outputs.manifests-file }}
  binary:
    description: The path of the cuegate binary.
    value: ${{ steps.install.outputs.binary }}

# No step uses another action, so pinning this one pins all that runs.
# Inputs reach the scripts through the environment only.
runs:
  using: composite
  steps:
    - id: install
      name: Install cuegate
      shell: bash
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_RELEASES_URL: ${{ inputs.releases-url }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/scripts/install.sh"
    - id: run
      name: Run cuegate
      if: inputs.install-only != 'true'
      shell: bash
      env:
        BINARY: ${{ steps.install.outputs.binary }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_CHANGED: ${{ inputs.changed }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BREAKING_LABEL: ${{ inputs.breaking-label }}
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_SUGGESTIONS: ${{ inputs.suggestions }}
        INPUT_CHECK_RUN: ${{ inputs.check-run }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_MATRIX: ${{ toJSON(matrix) }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_FORCE: ${{ inputs.force }}
        INPUT_REGISTRY: ${{ inputs.registry }}
        INPUT_REGISTRY_USERNAME: ${{ inputs.registry-username }}
        INPUT_REGISTRY_PASSWORD: ${{ inputs.registry-password }}
        INPUT_RELEASE: ${{ inputs.release }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$BINARY" action'
