#!/usr/bin/env bash
# demo.sh BUILD   proves and verifies a really sealed 2 KiB sector under a test key, and prints the stage table.
set -euo pipefail
cd "$(dirname "$0")/.."
cuzk=$1/bin/cuzk

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The demo is the same on a machine that has a daemon configured.
export CUZK_CONFIG=$work/none.toml
sector=(--c1 tests/data/porep-2k/c1.json --miner-id 1000 --sector-num 1)

echo "Making a test key and proving a sealed 2 KiB sector. Without a GPU this takes a minute or two." >&2
"$cuzk" prove "${sector[@]}" --test-key-seed 1 --keep "$work"
printf '\nChecked again as the chain would, the proof is '
"$cuzk" verify "${sector[@]}" --proof "$work/proof.bin" --vk "$work/key.vk" --test-keys
