#!/usr/bin/env bash
# Usage: runpaths_test.sh C_COMPILER
# Gives scripts/check-runpaths libraries with good and bad search paths.
# shellcheck disable=SC2016  # The loader expands $ORIGIN.
set -euo pipefail

compiler=$1
check=$(dirname "$0")/../../scripts/check-runpaths
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

expect() {
  local status=0
  "$compiler" -shared -x c /dev/null -o "$scratch/library.so" "-Wl,$2,-rpath=$3"
  "$check" "$scratch" 2>/dev/null || status=$?
  ((status == $1)) || {
    echo "status $status for [$3] under $2" >&2
    exit 1
  }
}

for tags in --enable-new-dtags --disable-new-dtags; do
  for path in /usr/lib '$ORIGIN' '$ORIGIN/../lib:/opt/a b'; do expect 0 $tags "$path"; done
  for path in : /usr/lib: :/usr/lib /a::/b . lib /a:../lib '$ORIGINAL'; do expect 1 $tags "$path"; done
done
