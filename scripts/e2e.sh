#!/usr/bin/env bash
# Runs the end-to-end tests where only loopback exists, since Crossplane and act listen on every
# interface. Arguments go to go test. It needs Linux, unshare and ip; as root, also podman and runc.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../e2e"

# All that the tests read is downloaded while there is still a network.
go list -deps -test ./... >/dev/null
(cd tools && go mod download github.com/crossplane/crossplane/v2)
modules=$(sed -e '/^#/d' -e 's/ .*//' crds.txt downloads.txt)
# shellcheck disable=SC2086 # one word for each module
(cd / && go mod download $modules)

namespace=(unshare --net)
if [[ $(id -u) != 0 ]]; then namespace+=(--map-root-user); fi
export CUE_REGISTRY=none GOPROXY=off
exec "${namespace[@]}" sh -c 'ip link set lo up && exec go test -count=1 -p 1 -timeout 40m ./... "$@"' sh "$@"
