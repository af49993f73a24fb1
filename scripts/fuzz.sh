#!/usr/bin/env bash
# Runs every Fuzz function for some seconds, and fails if any does.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

seconds=${1:-20}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

status=0
for dir in $(git grep -l '^func Fuzz' -- '*_test.go' | xargs -n 1 dirname | sort -u); do
  # `go test -fuzz` would build Kubernetes and CUE again, and explore them. Only our own code gets counters.
  go -C "$dir" test -c -gcflags='github.com/cuegate/...=-d=libfuzzer' -o "$stage/test"
  for target in $(cd "$dir" && "$stage/test" -test.list '^Fuzz'); do
    echo "== $dir $target"
    (cd "$dir" && "$stage/test" -test.run '^$' -test.fuzz "^$target\$" -test.fuzztime "${seconds}s" \
      -test.fuzzminimizetime 1s -test.fuzzcachedir "$(go env GOCACHE)/fuzz/cuegate/$dir") | tee "$stage/log" ||
      # Go's fuzzer sometimes reports the end of its own time as a failure.
      [[ $(tail -n 2 "$stage/log" | xargs) == "context deadline exceeded FAIL" ]] || status=1
  done
done
exit $status
