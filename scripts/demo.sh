#!/usr/bin/env bash
# demo.sh [PROGRAM C1]   proves and verifies a really sealed 2 KiB sector under a test key, and prints the stage table.
# Once installed, it finds both by itself.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
cuzk=${1:-$here/../../../bin/cuzk}
sector=(--c1 "${2:-$here/c1.json}" --miner-id 1000 --sector-num 1)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The demo is the same on a machine that has a daemon configured.
export CUZK_CONFIG=$work/none.toml

echo "Making a test key and proving a sealed 2 KiB sector. Without a GPU this takes a minute or two." >&2
"$cuzk" prove "${sector[@]}" --test-key-seed 1 --keep "$work"
printf '\nChecked again as the chain would, the proof is '
"$cuzk" verify "${sector[@]}" --proof "$work/proof.bin" --vk "$work/key.vk" --test-keys
