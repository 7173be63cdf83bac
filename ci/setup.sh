# shellcheck shell=bash
# shellcheck disable=SC2034 # The scripts that source this file read its variables.
# Set-up steps that the scripts in this folder share. Each does nothing when its work is done.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
toolkits=${WARPCHECK_TOOLKITS:-$HOME/.local/share/warpcheck/toolkits}
drivers=${WARPCHECK_DRIVERS:-$HOME/.local/share/warpcheck/drivers}
tools=$HOME/.local/share/warpcheck/tools
portable=$HOME/.local/share/warpcheck/portable
default_toolkit=13.0

# These are conda's name for this processor, and that of its compilers.
platform=linux-$(uname -m | sed s/x86_64/64/)
triplet=$(uname -m)-conda-linux-gnu

libraries=(
  libboost-context-dev libboost-dev libcereal-dev libcli11-dev libelf-dev
  libfmt-dev libkainjow-mustache-dev libpugixml-dev libre2-dev libsqlite3-dev
  libxxhash-dev libyaml-cpp-dev libzstd-dev nlohmann-json3-dev rapidjson-dev zlib1g-dev
)
build_packages=(cmake ninja-build g++ git "${libraries[@]}")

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

# install_from_pip FOLDER REQUIREMENT...
install_from_pip() {
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip ca-certificates
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --upgrade --target "$@"
}

# install_from_conda_forge FOLDER SPEC...
# Rattler is conda's installer as a library. It comes through pip, so no conda is needed.
install_from_conda_forge() {
  [[ -d $tools/python/rattler ]] || install_from_pip "$tools/python" 'py-rattler~=0.30.0'
  PYTHONPATH=$tools/python python3 - "$@" <<'PYTHON'
import asyncio, os, sys, rattler

async def install(folder, *specs):
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    await rattler.install(packages, folder, show_progress=False)

status = 0
try:
    asyncio.run(install(*sys.argv[1:]))
except Exception as error:
    print(f"cannot install {' '.join(sys.argv[2:])}: {error}", file=sys.stderr, flush=True)
    status = 1
# Rattler's threads may still call into Python, and would crash it during its usual shutdown.
os._exit(status)
PYTHON
}

# install_toolkit VERSION, where the version is a release (13.2) or that of its nvcc (13.2.86).
install_toolkit() {
  local folder=$toolkits/$1 major minor patch
  IFS=. read -r major minor patch <<<"$1"
  # The mark comes last, so an interrupted installation is done again by the next.
  [[ -e $folder/.installed && -e $folder/lib/libnvrtc.so.$major ]] && return
  step "Installing CUDA $1 in $folder"
  rm -rf "$folder" "$folder.wheels"
  # From 13.0 on, conda-forge lacks most patch releases, and from 13.3 on, most releases.
  if ((major * 100 + minor >= (${patch:+1}0 ? 1300 : 1303))); then
    install_from_pip "$folder.wheels" "cuda-toolkit[nvcc,cudart,crt,nvvm,cccl,nvrtc]==$major.$minor.*" \
      "nvidia-cuda-nvcc==$1.*"
    mv "$folder.wheels/nvidia/cu$major" "$folder"
    rm -r "$folder.wheels"
    # A wheel cannot hold the links under which nvcc and the linker look for libraries.
    ln -s lib "$folder/lib64"
    ln -s "libcudart.so.$major" "$folder/lib/libcudart.so"
  else
    install_from_conda_forge "$folder" "cuda-nvcc-impl=$1" "cuda-driver-dev_$platform" cuda-nvrtc \
      "cuda-version=$major.$minor"
  fi
  touch "$folder/.installed"
}

# install_driver RELEASE installs NVIDIA's forward-compatibility libraries. The machine's own driver is not touched.
install_driver() {
  local folder=$drivers/$1
  [[ -e $folder/.installed ]] && return
  step "Installing the libraries of driver $1 in $folder"
  rm -rf "$folder" "$folder.conda"
  install_from_conda_forge "$folder.conda" "cuda-compat-impl=$1"
  mv "$folder.conda/cuda-compat" "$folder"
  rm -r "$folder.conda"
  touch "$folder/.installed"
}

# Installs a g++ whose output needs no more than glibc 2.28, which RHEL 8 has. Every toolkit from 12.0 on accepts it.
install_portable_compiler() {
  local name
  [[ -e $portable/.installed ]] && return
  step "Installing g++ 12 and glibc 2.28 in $portable"
  rm -rf "$portable"
  install_from_conda_forge "$portable/conda" "gxx_impl_$platform=12" "sysroot_$platform=2.28"
  ln -s "conda/$triplet/sysroot" "$portable/sysroot"
  mkdir "$portable/bin"
  for name in gcc g++ c++; do
    printf '#!/bin/sh\nexec "%s" -static-libstdc++ "$@"\n' "$portable/conda/bin/$triplet-$name" \
      >"$portable/bin/$name"
    chmod +x "$portable/bin/$name"
  done
  touch "$portable/.installed"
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
  install_portable_compiler
  step "Building"
  cmake -S "$repository" -B "$repository/build" -G Ninja --log-level=WARNING -DWARPCHECK_SYSROOT="$portable/sysroot" "$@"
  cmake --build "$repository/build" --parallel "$(nproc)"
}
