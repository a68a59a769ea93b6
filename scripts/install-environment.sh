#!/usr/bin/env bash
# install-environment.sh CUDA   installs environment.yml, with this version of CUDA, into .env/conda unless it is there.
# It uses micromamba, mamba or conda. If there is none, it downloads micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=$PWD/.env/conda
micromamba_url=https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0/micromamba-linux-64

mkdir -p .env
sed "s/^\(  - cuda-[a-z-]*\)=.*/\1=$1/" environment.yml >.env/wanted.yml
if cmp --silent .env/wanted.yml .env/environment.yml; then exit; fi

if [[ $(uname -sm) != "Linux x86_64" ]]; then
    echo "The pinned environment is for Linux on x86-64. Elsewhere, use CMake with your own libraries." >&2
    exit 1
fi

tool=$(command -v micromamba || command -v mamba || command -v conda || true)
if [[ -z $tool ]]; then
    tool=$PWD/.env/micromamba
    echo "Downloading $micromamba_url" >&2
    if command -v curl >/dev/null; then
        curl --fail --location --output "$tool" "$micromamba_url"
    else
        wget --output-document "$tool" "$micromamba_url"
    fi
    chmod +x "$tool"
    export MAMBA_ROOT_PREFIX=$PWD/.env/mamba
fi

rm -rf "$prefix" .env/environment.yml
CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" env create --prefix "$prefix" --file .env/wanted.yml
cp .env/wanted.yml .env/environment.yml
