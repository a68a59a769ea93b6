#!/usr/bin/env bash
# gpu-check.sh OUT STEP...   runs checks and benchmarks from an unpacked bundle, and goes on after a failure.
#
#   tests            the GPU tests
#   sanitizer        the small GPU tests under compute-sanitizer
#   ID[:N[:LIMIT]]   cuzk bench ID, with N proofs after the first (1) and this --vram-limit
#
# Each benchmark leaves its figures, statement, proof and verifying key in a folder of OUT, for the reference verifier.
set -uo pipefail
out=$(realpath "$1")
shift
mkdir -p "$out"
cd "$(dirname "$0")/.." || exit
export CUZK_REQUIRE_GPU=1

sanitize() {
    compute-sanitizer --error-exitcode 1 --tool "$1" bin/gpu-tests --gtest_brief=1 --gtest_filter="$2"
}

# Prints the most that the driver sees in use on the card while a command runs.
watch_card() {
    nvidia-smi --query-gpu=memory.used --format=csv,noheader,nounits --loop-ms=100 >"$out/memory" &
    "$@"
    local status=$?
    kill $!
    echo "most in use on the card: $(sort --numeric-sort "$out/memory" | tail --lines=1) MiB"
    rm "$out/memory"
    return $status
}

run() {
    case $1 in
    tests) bin/gpu-tests --gtest_filter='-KeyPlans.*' ;;
    sanitizer)
        sanitize memcheck 'Sums/*:Transforms.*:CudaBackend.*:RealCard.MakesTheKeys*-*Refuses*:*AnotherUser*' &&
            sanitize racecheck 'CudaBackend.ProvesWithAResidentKey' &&
            sanitize synccheck 'CudaBackend.ProvesWithAResidentKey' &&
            sanitize initcheck 'CudaBackend.ProvesWithAResidentKey:CudaBackend.Streams*'
        ;;
    *)
        IFS=: read -r id count limit <<<"$1"
        local folder=$out/$id${limit:+-$limit}
        mkdir -p "$folder"
        watch_card bin/cuzk bench "$id" --count "${count:-1}" --backend cuda ${limit:+--vram-limit "$limit"} \
            --keep "$folder" --json "$folder/bench.json"
        ;;
    esac
}

failed=0
for step in "$@"; do
    echo "== $step"
    began=$SECONDS
    run "$step" || { failed=1 && echo "== $step FAILED"; }
    echo "== $step took $((SECONDS - began)) s"
done
exit $failed
