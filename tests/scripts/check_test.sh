#!/usr/bin/env bash
# Runs copies of scripts/check and scripts/lint in a small repository, against stand-ins for the tools.
# shellcheck disable=SC2016  # The stand-ins expand their own variables.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch"/{tools,"my project"/{runtime,formats,venv,build/tests/{layer,formats}}}
cp -r "$(dirname "$0")/../../scripts" "$scratch/my project"
cd "$scratch/my project"

stand_in() {
  printf '#!/usr/bin/env bash\n%s\n' "$2" >"$1"
  chmod +x "$1"
}
for tool in cmake clang-format shellcheck; do stand_in "../tools/$tool" "echo $tool \"\$@\""; done
stand_in ../tools/ctest 'echo "ctest ${2##*/}"; exit "${CTEST_STATUS-0}"'
stand_in ../tools/clang-tidy 'echo "clang-tidy $4"; cat "$2/compile_commands.json"; exit "${TIDY_STATUS-0}"'
stand_in ../tools/dpkg-query 'echo " installed"'
stand_in scripts/check-includes true
export PATH=$scratch/tools:$PATH CLANG_TIDY=clang-tidy GIT_CONFIG_GLOBAL=/dev/null

printf '/build/\n/venv/\n' >.gitignore
touch runtime/{pool.cpp,pool.hpp,gone.cpp} formats/cube.cpp venv/{theirs.cpp,theirs.py}
touch build/tests/{layer,formats}/CTestTestfile.cmake
mkdir -p build/{lint-commands,lint-tools/bin}
for tool in mypy numpy-config python; do stand_in "build/lint-tools/bin/$tool" true; done
echo "c++ -O3 -c \"$PWD/runtime/pool.cpp\"" >build/lint-commands/compile_commands.json
git init -q -b main
git add .
commit() { git -c user.name=test -c user.email=test@example.invalid commit -qam Change; }
commit

run() {
  status=0
  out=$("$@" 2>&1) || status=$?
}
trap 'echo "line $LINENO fails: status $status, output <$out>" >&2' ERR
holds() { [[ $out == *"$1"* ]]; }
lacks() { [[ $out != *"$1"* ]]; }

run scripts/check
holds "nothing differs"
run scripts/check no-such-commit
test "$status" = 2

# A change is what is committed on the branch, edited, deleted or new.
git checkout -q -b change
echo "// More" >>runtime/pool.hpp
commit
rm runtime/gone.cpp
touch "runtime/new one.h"
run scripts/check --list
test "$out" = $'lint runtime/new one.h\nlint runtime/pool.cpp\nlint runtime/pool.hpp\ntest layer'

run scripts/check
test "$status" = 0
holds "clang-tidy runtime/pool.cpp"
holds "c++ -O3 -c"
holds "ctest layer"
lacks formats
CTEST_STATUS=8 run scripts/check
test "$status" = 1
TIDY_STATUS=1 run scripts/check
test "$status" = 1
holds "ctest layer"

# The linters see no ignored file, whether it is named or not, and with or without a repository.
run scripts/lint venv/theirs.cpp
holds "skipped venv/theirs.cpp"
lacks clang-format
for _ in repository archive; do
  run scripts/lint
  test "$status" = 0
  holds formats/cube.cpp
  lacks theirs
  lacks gone.cpp
  rm -rf .git
done
