#!/usr/bin/env bash
# Runs a copy of scripts/run against stand-ins for apt and CMake, so nothing is installed or built.
# shellcheck disable=SC2016  # The stand-ins expand their own variables.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
project="$scratch/meu projeto"
tools=$scratch/tools
mkdir -p "$project/build/bin" "$tools" "$scratch/caller"
cp -r "$(dirname "$0")/../../scripts" "$project"
cd "$scratch/caller"

for tool in bash dirname env flock fold grep mkdir nproc readlink rm; do
  ln -s "$(command -v "$tool")" "$tools"
done

stand_in() {
  printf '#!/usr/bin/env bash\n%s\n' "$2" >"$1"
  chmod +x "$1"
}
stand_in "$project/build/bin/crosskern" 'echo "${PWD##*/}:$(printf " [%s]" "$@")"; exit "${STATUS-0}"'
stand_in "$tools/cmake" 'echo "cmake $*"; exit "${CMAKE_STATUS-0}"'
stand_in "$tools/sudo" 'exec "$@"'
stand_in "$tools/dpkg-query" '[[ " ${MISSING-} " == *" $3 "* ]] && echo " not-installed" || echo " installed"'
stand_in "$tools/apt-cache" '[[ $2 == "${UNKNOWN-}" ]] || echo "  Candidate: 1.0"'
stand_in "$tools/apt-get" 'echo "apt-get $*"; exit "${APT_STATUS-0}"'

run() {
  status=0
  out=$(PATH=$tools "$project/scripts/run" "$@" 2>"$scratch/err") || status=$?
  err=$(tr -s '\n ' ' ' <"$scratch/err")
}

trap 'echo "line $LINENO fails: status $status, output <$out>, errors <$err>" >&2' ERR
holds() { [[ $1 == *"$2"* ]]; }
lacks() { [[ $1 != *"$2"* ]]; }

# The command, the caller's folder and the exit status get through, and nothing else does.
run
test "$out" = "caller: [compare]"
lacks "$err" "apt-get"
run --json --size 8
test "$out" = "caller: [compare] [--json] [--size] [8]"
run --version
test "$out" = "caller: [--version]"
STATUS=3 run hartree "a b.RHO" ""
test "$status $out" = "3 caller: [hartree] [a b.RHO] []"

# An old program never stands in for a failed build.
CMAKE_STATUS=1 run devices
test "$status $out" = "2 "

MISSING="libclfft-dev libgtest-dev" run devices
test "$out" = "caller: [devices]"
holds "$err" "install -y --no-install-recommends libclfft-dev cmake"

# Offline, it names the package, carries on, and tries again the next time.
for _ in 1 2; do
  MISSING=libvkfft-dev UNKNOWN=libvkfft-dev APT_STATUS=100 run devices
  test "$out" = "caller: [devices]"
  holds "$err" "apt-get install libvkfft-dev"
done

# A package that the release lacks holds up no other, and is sought once.
MISSING="libvkfft-dev libfmt-dev" UNKNOWN=libvkfft-dev run devices
holds "$err" "--no-install-recommends libfmt-dev"
MISSING=libvkfft-dev run devices
holds "$err" "have no libvkfft-dev"
lacks "$err" "apt-get"

rm "$tools/apt-get"
run devices
test "$out" = "caller: [devices]"
holds "$err" "pocl-opencl-icd"
