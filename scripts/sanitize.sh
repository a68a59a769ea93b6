#!/usr/bin/env bash
# sanitize.sh SECONDS   runs the tests that link no gRPC under AddressSanitizer and UBSan, then each fuzzer that long.
set -euo pipefail
cd "$(dirname "$0")/.."
build="build-sanitized"

cmake --preset sanitized --log-level=WARNING
cmake --build $build --target core-tests emulated-gpu-tests engine-tests server-tests fuzz-c1 fuzz-post fuzz-snap

# The largest circuits run the same code as the small ones, for many minutes.
$build/bin/core-tests --gtest_brief=1 --gtest_filter='-*_32g:*_64g:*_512m:*Samples.AreProvable:WindowPost.TakesOneToAll*'
$build/bin/emulated-gpu-tests --gtest_brief=1 --gtest_filter='-RealCard.*:KeyPlans.*'
$build/bin/engine-tests --gtest_brief=1
$build/bin/server-tests --gtest_brief=1

for decoder in c1 post snap; do
    mkdir -p "$build/corpus/$decoder"
    "$build/bin/fuzz-$decoder" -max_total_time="$1" -artifact_prefix=$build/ -verbosity=0 -print_final_stats=1 "$build/corpus/$decoder"
done
