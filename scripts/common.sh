# shellcheck shell=bash
# What the scripts share. Nothing here changes the working folder.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# Where install_disassembler puts nvdisasm.
disassembler_folder=$build/disassembler
export PATH=$PATH:$disassembler_folder/bin

declare -A packages=(
  [run]="g++ cmake ninja-build pkg-config pocl-opencl-icd ocl-icd-opencl-dev opencl-clhpp-headers
         libfftw3-dev libvkfft-dev libclfft-dev libcli11-dev libfmt-dev nlohmann-json3-dev
         libxxhash-dev libfast-float-dev libboost-iostreams-dev libnetcdf-dev libtomlplusplus-dev
         dpkg-dev"
  [test]="libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev gfortran
          libopenmpi-dev openmpi-bin chromium locales oclgrind git python3"
  [package]="binutils file git jq"
  [fuzz]="clang-22 libclang-rt-22-dev"
  [lint]="clang-format clang-tidy-22 libomp-22-dev shellcheck git"
  [reference]="doxygen"
  [ci]="ccache"
  [python]="python3-venv python3-dev git"
  # What the drivers that scripts/test-drivers unpacks need, under Debian 12's names.
  [rusticl]="libclc-15 libllvmspirvlib15 libclang-cpp15 libdrm-amdgpu1 libdrm-nouveau2
             libdrm-radeon1 libelf1 libexpat1 libsensors5"
  [intel-gpu]="libllvm14 libclang-cpp14"
)

say() { echo "crosskern: $*" | fold -s -w 100 >&2; }

# The project's files, committed or not, from its root and each ended by a zero byte. None is in a
# folder that git ignores.
project_files() (
  cd "$root" || return
  if [[ -e .git ]] && git rev-parse --git-dir >/dev/null 2>&1; then
    git ls-files -z --cached --others --exclude-standard
  else
    # An unpacked archive has no repository, but still has .gitignore.
    empty=$(mktemp -d)
    trap 'rm -rf "$empty"' EXIT
    git init --quiet --bare "$empty" &&
      git --git-dir="$empty" --work-tree=. ls-files -z --others --exclude-standard
  fi | while IFS= read -r -d '' file; do
    [[ ! -f $file || -L $file ]] || printf '%s\0' "$file"
  done
)

# split_page FOLDER <PAGE: writes each code block of a Markdown page to a file of its own, numbered in
# order and with its language as the suffix, such as 01.sh. A one-line HTML comment becomes a .note.
split_page() {
  mkdir -p "$1"
  folder=$1 awk '
    function next_file(suffix) { return sprintf("%s/%02d.%s", ENVIRON["folder"], ++count, suffix) }
    /^```/ { block = block ? "" : next_file(substr($0, 4)); next }
    block { print >block; next }
    gsub(/^<!-- | -->$/, "") == 2 { note = next_file("note"); print >note }'
}

apt_get() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o Acquire::http::Timeout=15 \
    -o DPkg::Lock::Timeout=120 "$@" </dev/null >&2
}

is_installed() {
  [[ $(dpkg-query -W -f=' ${db:Status-Status}' "$1" 2>/dev/null) == *" installed"* ]]
}

# install_packages GROUP...: does what it can. CMake then switches off, or asks for, what is absent.
install_packages() {
  local group package wanted=() missing=() offered=() refreshed=true
  for group; do
    for package in ${packages[$group]}; do wanted+=("$package"); done
  done
  if ! command -v apt-get >/dev/null; then
    say "building with what is installed. Under Debian's names, the full set is: ${wanted[*]}"
    return
  fi

  # Packages that this release lacks, so that they do not cost an update on every run.
  local unknown=$build/unknown-packages
  for package in "${wanted[@]}"; do
    is_installed "$package" && continue
    if grep -qsxF "$package" "$unknown"; then
      say "this system's repositories have no $package; building without it"
    else
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0

  say "installing the missing packages: ${missing[*]}"
  apt_get -o APT::Update::Error-Mode=any update || refreshed=false
  for package in "${missing[@]}"; do
    if [[ $(LC_ALL=C apt-cache policy "$package") == *"Candidate: "[0-9]* ]]; then
      offered+=("$package")
    elif $refreshed; then
      mkdir -p "$build"
      echo "$package" >>"$unknown"
    fi
  done
  if ((${#offered[@]})) && apt_get install -y --no-install-recommends "${offered[@]}"; then
    ((${#offered[@]} == ${#missing[@]})) && return
  fi
  say "not all could be installed; building with what is there. To try again, as root:" \
    "apt-get install ${missing[*]}"
}

# Some CUDA toolkits come without nvdisasm, which the tests of machine code need. They report a skip
# if it cannot be had.
install_disassembler() {
  local nvcc
  nvcc=$(PATH=$PATH:/usr/local/cuda/bin command -v nvcc) || return 0
  PATH=$PATH:$(dirname "$(readlink -f "$nvcc")") command -v nvdisasm >/dev/null && return
  install_packages python
  say "installing NVIDIA's package nvidia-cuda-nvdisasm in $disassembler_folder"
  local venv=$disassembler_folder/venv
  if python3 -m venv "$venv" &&
    "$venv/bin/pip" install -q --disable-pip-version-check --retries 1 nvidia-cuda-nvdisasm; then
    mkdir -p "$disassembler_folder/bin"
    find "$venv" -type f -name nvdisasm -exec mv {} "$disassembler_folder/bin" ';'
    rm -rf "$venv"
  else
    say "nvdisasm could not be installed, so the tests of machine code report a skip"
  fi
}

# configure [CMAKE OPTION...]: every time, so that a newly installed library is found. Only the
# first time prints the summary.
configure() {
  if [[ -n ${CROSSKERN_CUDA_ARCHITECTURE-} ]]; then
    set -- "$@" "-DCROSSKERN_CUDA_ARCHITECTURE=$CROSSKERN_CUDA_ARCHITECTURE"
  fi
  if [[ -f $build/cmake_install.cmake ]]; then
    cmake -S "$root" -B "$build" "$@" >/dev/null
    return
  fi
  local generator=Ninja
  command -v ninja >/dev/null || generator="Unix Makefiles"
  # A failed attempt leaves a cache that remembers the tools that were missing.
  rm -f "$build/CMakeCache.txt"
  cmake -S "$root" --preset release -G "$generator" "$@" >&2
}

# build_target TARGET [CMAKE OPTION...]: scripts that run side by side take turns.
build_target() {
  mkdir -p "$build"
  {
    flock 9
    configure "${@:2}" && cmake --build "$build" --parallel "$jobs" --target "$1" >&2
  } 9>"$build/lock" </dev/null
}
