# A version tag makes the release whose archives the Action downloads.
name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
permissions: {}
jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the version that the Action will ask for
        run: test "$GITHUB_REF_NAME" = "v$(cat VERSION)"
      # go.mod names the oldest Go that works. A release needs the newest patch.
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
          cache: false
      - run: go test ./...
      - run: make dist
      # gh uploads to a draft and then publishes it, which immutable releases need.
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--verify-tag --generate-notes)
          if [[ $GITHUB_REF_NAME == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" dist/*
      - name: Move the major version's tag, unless this is a backport
        if: ${{ !contains(github.ref_name, '-') }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          major=${GITHUB_REF_NAME%%.*}
          highest=$(git ls-remote --tags --refs origin "$major.*" | sed -e 's,.*/,,' -e '/-/d' | sort -V | tail -n 1)
          if [[ $highest == "$GITHUB_REF_NAME" ]]; then git push --force origin "HEAD:refs/tags/$major"; fi
