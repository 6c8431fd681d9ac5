# shellcheck shell=bash
# What the other scripts share. Sourcing it moves to the top of the project.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."

build_packages=(g++ cmake ninja-build ccache pkg-config libboost-dev libboost-program-options-dev libeigen3-dev
  libfmt-dev libre2-dev librdkafka-dev libsimgrid-dev libssl-dev libyaml-cpp-dev nlohmann-json3-dev)
test_packages=(libgmock-dev libgtest-dev clang-22 clang-format clang-tidy-22 libclang-rt-22-dev lld-22 llvm-22
  shellcheck python3 python3-dev python3-venv default-jdk-headless maven iproute2 vde-wirefilter chromium patch)
tools=build/venv/bin

step() { echo "==> $*" >&2; }

usage() {
  echo "usage: $1" >&2
  exit 2
}

fail() {
  printf '%s\n' "$@" >&2
  exit 3
}

# Installs those of the named Debian packages that are missing.
need_packages() {
  [[ -z ${MIRRORLAB_NO_INSTALL:-} ]] || return 0
  command -v apt-get >/dev/null ||
    fail "There is no apt-get here. Install what Debian calls:" "  $*" "and run this again with MIRRORLAB_NO_INSTALL=1."

  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status} ' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  local by_hand=("Could not install what is missing. As root, run:" "  apt-get update && apt-get install ${missing[*]}")
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "${by_hand[@]}"
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  step "Installing ${missing[*]}"
  "${apt[@]}" update >&2 || true # One stale source need not stop the install.
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2 || fail "${by_hand[@]}"
}

need_test_packages() { need_packages "${build_packages[@]}" "${test_packages[@]}"; }

need_test_tools() {
  need_test_packages
  cmp --silent scripts/requirements.txt build/venv/installed.txt && "$tools/pytest" --version &>/dev/null && return
  step "Installing the Python tools in build/venv"
  python3 -m venv --clear build/venv
  "$tools/pip" install --quiet --disable-pip-version-check --requirement scripts/requirements.txt
  cp scripts/requirements.txt build/venv/installed.txt
}

configure() { cmake --log-level=WARNING --preset "$@" >/dev/null; }

# An interpreter that was built without the sanitizers cannot load a module that was built with them.
configure_for_tests() {
  local python=ON cache=build-$1/CMakeCache.txt
  if [[ $1 != release ]]; then
    python=OFF
    # On a change of compiler CMake would start afresh by itself, but forget the preset's flags.
    grep --quiet --no-messages '^CMAKE_CXX_COMPILER:.*clang++-22$' "$cache" || rm -f "$cache"
  fi
  configure "$1" -DBUILD_TESTING=ON -DMIRRORLAB_WERROR=ON -DMIRRORLAB_PYTHON=$python
}
