#!/usr/bin/env bash
# Usage: figures_test.sh BUILD_FOLDER
# The manual must agree with the kept files. Each way for them to part is then tried on a copy.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir bench
ln -s "$1" build
cp -r "$root/bench/figures" bench
cp -r "$root/docs" "$root/README.md" .
bench/figures/write.py --check

# Usage: expect_refused FILE SED_SCRIPT MESSAGE
expect_refused() {
  sed -i -E "$2" "$1"
  if bench/figures/write.py --check >log 2>&1 || ! grep -qF "$3" log; then
    echo "after $2 on $1, the check did not fail with: $3" >&2
    cat log >&2
    exit 1
  fi
  cp "$root/$1" "$1"
}

expect_refused README.md 's/(<!--over_peer_on_cuda-->)/\19/' 'disagree with the kept files'
expect_refused docs/performance.md 's/^\| Geometric mean \|/| Mean |/' '+| Geometric mean |'
expect_refused docs/speed/peer.json 's/"peer_ms": /&9/' '+| 128³ | single | 9'
expect_refused README.md 's/<!--step_ms-->/<!--over_fftw-->/' 'no function writes over_fftw'
expect_refused docs/glossary.md '1a <!--step_ms-->2<!--/-->' 'step_ms stands 2 times'
expect_refused docs/glossary.md '1a <!--step_ms-->2' 'without its other half'
