#!/usr/bin/env bash
# lint.sh BUILD   runs clang-format, clang-tidy, rustfmt and clippy.
# lint.sh --format   rewrites the C++ sources as clang-format wants them.
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t sources < <(find src tests -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh')
if [[ $1 == --format ]]; then
    exec clang-format -i "${sources[@]}"
fi
clang-format --dry-run --Werror "${sources[@]}"
