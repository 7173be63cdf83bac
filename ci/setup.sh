# shellcheck shell=bash
# shellcheck disable=SC2034 # The scripts that source this file read its variables.
# Set-up steps that the scripts in this folder share. Each does nothing when its work is done.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
toolkits=${WARPCHECK_TOOLKITS:-$HOME/.local/share/warpcheck/toolkits}
tools=$HOME/.local/share/warpcheck/tools
default_toolkit=13.0

build_packages=(
  cmake ninja-build g++ git libboost-context-dev libboost-dev libcereal-dev libcli11-dev libelf-dev
  libfmt-dev libkainjow-mustache-dev libpugixml-dev libre2-dev libsqlite3-dev
  libxxhash-dev libyaml-cpp-dev libzstd-dev nlohmann-json3-dev rapidjson-dev zlib1g-dev
)

step() {
  printf '\n== %s\n' "$*"
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  step "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# install_from_conda_forge FOLDER SPEC...
# Rattler is conda's installer as a library. It comes through pip, so no conda is needed.
install_from_conda_forge() {
  if [[ ! -d $tools/python/rattler ]]; then
    install_packages python3-pip ca-certificates
    python3 -m pip install --quiet --root-user-action ignore --target "$tools/python" 'py-rattler~=0.30.0'
  fi
  PYTHONPATH=$tools/python python3 - "$@" <<'PYTHON'
import asyncio, sys, rattler

async def install(folder, *specs):
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    await rattler.install(packages, folder, show_progress=False)

try:
    asyncio.run(install(*sys.argv[1:]))
except Exception as error:
    sys.exit(f"cannot install {' '.join(sys.argv[2:])}: {error}")
PYTHON
}

install_toolkit() {
  local folder=$toolkits/$1
  # The mark comes last, so an interrupted installation is finished by the next.
  [[ -e $folder/.installed ]] && return
  step "Installing CUDA $1 in $folder"
  install_from_conda_forge "$folder" "cuda-nvcc-impl=$1" "cuda-version=$1"
  touch "$folder/.installed"
}

# Sets `toolkit` to the folder of a CUDA toolkit, installing one on a machine that has none.
provide_toolkit() {
  local nvcc
  for nvcc in "$(command -v nvcc)" "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" /opt/cuda/bin/nvcc; do
    if [[ -x $nvcc ]]; then
      toolkit=$(dirname "$(dirname "$(realpath "$nvcc")")")
      return
    fi
  done
  install_toolkit "$default_toolkit"
  toolkit=$toolkits/$default_toolkit
}

# build_warpcheck CMAKE_OPTION...
build_warpcheck() {
  install_packages "${build_packages[@]}"
  step "Building"
  cmake -S "$repository" -B "$repository/build" -G Ninja --log-level=WARNING "$@"
  cmake --build "$repository/build" --parallel "$(nproc)"
}
