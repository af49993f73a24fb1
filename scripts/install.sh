#!/usr/bin/env bash
# Gets the Action its cuegate: the given binary, else this version's release, else a build of this source.
set -euo pipefail
unset CDPATH

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
version=v$(tr -d '[:space:]' <"$root/VERSION")
cache=${RUNNER_TOOL_CACHE:-$RUNNER_TEMP}/cuegate
exe=

fail() {
  echo "::error title=cuegate could not be installed::$1"
  printf '## ❌ cuegate could not be installed\n\n    %s\n' "$1" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
  exit 2
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi
}

# use hands the binary to the next step, and to the job's later ones.
use() {
  local dir
  dir=$(cd "$(dirname "$1")" && pwd)
  if [[ -n $exe ]]; then dir=$(cygpath -m "$dir"); fi
  echo "binary=$dir/$(basename "$1")" >>"$GITHUB_OUTPUT"
  echo "$dir" >>"$GITHUB_PATH"
  exit 0
}

# keep moves finished binaries into the cache one by one, cuegate last, since its presence means
# that all are there. Jobs that share a machine may do so at the same time.
keep() {
  mkdir -p "$2"
  find "$1" -name 'cuegate-function-*' -exec mv -f {} "$2" \;
  mv -f "$1/cuegate$exe" "$2"
  use "$2/cuegate$exe"
}

fetch() {
  curl --fail --silent --show-error --location --retry 2 --connect-timeout 15 --max-time 300 \
    --output "$work/$1" --url "$releases/$version/$1"
}

# download returns only if there is no release to be had. A wrong checksum is never passed over.
download() {
  local archive=cuegate_${version#v}_$platform.tar.gz dir want
  dir=$cache/release/$(sha256 <<<"$releases" | cut -c1-16)/$version-$platform
  if [[ -x $dir/cuegate$exe ]]; then use "$dir/cuegate$exe"; fi
  fetch checksums.txt || return 0
  want=$(awk -v name="$archive" '$2 == name { print $1 }' "$work/checksums.txt")
  if [[ -z $want ]] || ! fetch "$archive"; then return 0; fi
  if [[ $(sha256 <"$work/$archive") != "$want "* ]]; then
    fail "$archive does not match the checksum in its release"
  fi
  tar -xzf - -C "$work" <"$work/$archive"
  echo "Downloaded cuegate $version and verified its checksum."
  keep "$work" "$dir"
}

# source_key changes with any file that could go into the binaries.
source_key() (
  cd "$root"
  find . \( -name .git -o -path ./bin -o -path ./dist -o -path ./.tools -o -path ./e2e \) -prune -o -type f -print |
    LC_ALL=C sort | while IFS= read -r file; do printf '%s\0' "$file"; done >"$work/files"
  { cat "$work/files" && xargs -0 cat <"$work/files"; } | sha256 | cut -c1-16
)

compile() (
  cd "$root"
  CGO_ENABLED=0 GOWORK=off go build -buildvcs=false "$@"
)

build() {
  local dir function_archs=
  dir=$cache/source/$(source_key)-$platform
  # Only publishing needs the function's binaries, and they take as long again to build.
  if [[ ${GITHUB_REF:-} == refs/tags/* && ${INPUT_PUBLISH:-} != false ]]; then
    dir+=-function function_archs="amd64 arm64"
  fi
  if [[ -x $dir/cuegate$exe ]]; then
    echo "Using the cached build of cuegate."
    use "$dir/cuegate$exe"
  fi
  if ! command -v go >/dev/null; then
    local go_version
    go_version=$(sed -n 's/^go \([0-9]*\.[0-9]*\).*/\1/p' "$root/go.mod")
    fail "there is no release $version for $platform to download, and no Go to build it with: set the input releases-url or binary, or add actions/setup-go with go-version: $go_version.x"
  fi
  echo "Building cuegate from source, which takes some minutes."
  GOOS=${platform%_*} GOARCH=${platform#*_} compile -o "$work/cuegate$exe" ./cmd/cuegate
  for arch in $function_archs; do
    GOOS=linux GOARCH=$arch compile -trimpath -ldflags "-s -w" -o "$work/cuegate-function-linux-$arch" ./cmd/cuegate-function
  done
  keep "$work" "$dir"
}

case $(uname -s) in
  Darwin) os=darwin ;;
  MINGW* | MSYS*) os=windows exe=.exe cache=$(cygpath -u "$cache") ;;
  *) os=linux ;;
esac
case $(uname -m) in
  x86_64) platform=${os}_amd64 ;;
  aarch64) platform=${os}_arm64 ;;
  *) platform=${os}_$(uname -m) ;;
esac

if [[ -n ${INPUT_BINARY:-} ]]; then
  [[ $INPUT_BINARY != *[$'\r\n']* ]] || fail "the input binary has a line break in it"
  if [[ -f $INPUT_BINARY && -x $INPUT_BINARY ]]; then use "$INPUT_BINARY"; fi
  found=$(type -P -- "$INPUT_BINARY") || fail "the input binary names no executable file: $INPUT_BINARY"
  use "$found"
fi

mkdir -p "$cache"
work=$(mktemp -d "$cache/work.XXXXXX")
trap 'rm -rf "$work"' EXIT
# An action used by its path has no repository, and so no release.
releases=${INPUT_RELEASES_URL:-${ACTION_REPOSITORY:+$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download}}
releases=${releases%/}
if [[ -n $releases ]]; then download; fi
build
