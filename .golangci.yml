version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [mosquitto]
    staticcheck:
      # golangci-lint's defaults, less QF1008: naming an embedded field, as in f.Place.String(), is often clearer.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008]
  exclusions:
    presets: [std-error-handling]
    rules:
      # CUE 0.17 deprecates Value.Context, but cue.Scope still panics on a value from another context.
      - linters: [staticcheck]
        text: "SA1019: .*\\.Context is deprecated: the returned context is undefined"
      # XRDs of v1 are held in the type of v2, and still have claims and connection secrets.
      - linters: [staticcheck]
        text: "SA1019: .*\\.(ClaimNames|ConnectionSecretKeys) is deprecated"
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
