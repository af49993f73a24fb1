#!/usr/bin/env bash
# Builds a release's archives and their checksums into dist/. scripts/install.sh reads these names.
# PLATFORMS and FUNCTION_ARCHS narrow the build.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

version=$(tr -d '[:space:]' <VERSION)
platforms=${PLATFORMS:-linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64}
function_archs=${FUNCTION_ARCHS:-amd64 arm64}
dist=${DIST:-dist}

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# build PLATFORM COMMAND OUTPUT
build() {
  echo "building $2 for $1" >&2
  CGO_ENABLED=0 GOOS=${1%_*} GOARCH=${1#*_} go build -trimpath -buildvcs=false \
    -ldflags "-s -w -X github.com/cuegate/cuegate/internal/version.Version=v$version" -o "$stage/$3" "./cmd/$2"
}

# Every archive carries the function's Linux binaries, so that any machine can publish its image.
shared=(LICENSE)
cp LICENSE "$stage"
for arch in $function_archs; do
  build "linux_$arch" cuegate-function "cuegate-function-linux-$arch"
  shared+=("cuegate-function-linux-$arch")
done

mkdir -p "$dist"
rm -f "$dist"/cuegate_*.tar.gz
for platform in $platforms; do
  binary=cuegate
  if [[ $platform == windows_* ]]; then binary+=.exe; fi
  build "$platform" cuegate "$binary"
  # With fixed owners, modes and times, one commit always gives the same bytes. This needs GNU tar.
  tar -C "$stage" --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX --mtime=2000-01-01T00:00:00Z -cf - "$binary" "${shared[@]}" |
    gzip -n >"$dist/cuegate_${version}_$platform.tar.gz"
done
cd "$dist"
sha256sum cuegate_*.tar.gz >checksums.txt
