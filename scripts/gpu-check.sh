#!/usr/bin/env bash
# gpu-check.sh OUT STEP...   runs checks and benchmarks from an unpacked bundle, and goes on after a failure.
#
#   tests            the GPU tests
#   sanitizer        the small GPU tests under compute-sanitizer
#   overtaking       50 WinningPoSts at random moments, sent to a daemon that has ten 32 GiB PoReps queued
#   soak             2,000 small proofs of all kinds on two logical devices, a fifth of them given up
#   prepare:ID       writes a test key to disk, prepares it into /dev/shm within 22 GiB of the card, and proves with it
#   prepared:ID:N    cuzk bench ID with N together, under a test key that is prepared from its trapdoor, and then the plain one
#   ID[:N[:LIMIT]]   cuzk bench ID, with one proof alone, then N together (0), under this --vram-limit
#
# Each benchmark leaves its figures, statement, proof and verifying key in a folder of OUT, for the reference verifier.
# shellcheck disable=SC2329 # with_daemon calls functions by name.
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

# with_daemon FUNCTION [FLAG...]   calls FUNCTION while a daemon with test keys listens on $address.
with_daemon() {
    address=unix://$(mktemp --directory)/cuzk.sock
    bin/cuzk serve --config /dev/null --listen "$address" --test-key-seed 1 --backend cuda "${@:2}" >"$out/$1.log" 2>&1 &
    daemon=$!
    until grep --quiet 'cuzk-daemon ready' "$out/$1.log"; do
        kill -0 $daemon || return
        sleep 0.1
    done
    "$1"
    local status=$?
    kill $daemon
    wait $daemon && return $status
}

overtaking() {
    bin/cuzk bench --addr "$address" --test-key-seed 1 --keep "$out/overtaking" --json "$out/overtaking.json" \
        porep-32g,queued=10,background winning-32g,count=50,pause=700ms
}

soak() {
    for round in 1 2 3 4; do
        bin/cuzk bench --addr "$address" --test-key-seed 1 --seed "$round" --json "$out/soak-$round.json" \
            {wpost,winning}-2k,count=220,queued=4,cancel=20 {porep,snap}-2k,count=30,queued=2,cancel=20 >/dev/null || return
        echo "after $((500 * round)):" "$(grep --extended-regexp 'VmRSS|Threads' "/proc/$daemon/status" | xargs)" \
            "card: $(nvidia-smi --query-compute-apps=pid,used_memory --format=csv,noheader | sed --quiet "s/^$daemon, //p")"
    done
    bin/cuzk status --addr "$address"
}

prepare() (
    keys=$(mktemp --directory)
    prepared=$(mktemp --directory --tmpdir=/dev/shm)
    trap 'rm -r "$keys" "$prepared"' EXIT
    flags=(--params "$keys" --set "srs.prepared_cache=$prepared")
    bin/cuzk params setup "$1" "${flags[@]}" &&
        time bin/cuzk params prepare "$1" "${flags[@]}" --test-keys --vram-limit 22GiB --log-level info &&
        bin/cuzk bench "$1" "${flags[@]}" --test-keys --set srs.prepared_keys=always --repeat 1 --count 0 --keep "$out/prepare-$1"
)

run() {
    case $1 in
    prepare:*) prepare "${1#*:}" ;;
    prepared:*)
        IFS=: read -r _ id count <<<"$1"
        bin/cuzk bench "$id" --repeat 1 --count "$count" --vary srs.prepared_keys=always,never \
            --keep "$out/prepared-$id" --json "$out/prepared-$id.json"
        ;;
    tests) bin/gpu-tests --gtest_filter='-KeyPlans.*:EmulatedCard.*' ;;
    sanitizer)
        sanitize memcheck 'Sums/*:*Transforms.*:CudaBackend.*:RealCard.MakesTheKeys*-*Refuses*:*AnotherUser*' &&
            sanitize racecheck 'CudaBackend.ProvesWithAResidentKey' &&
            sanitize synccheck 'CudaBackend.ProvesWithAResidentKey' &&
            sanitize initcheck 'CudaBackend.ProvesWith*:CudaBackend.Streams*:PointTransforms.Multiply*'
        ;;
    overtaking) with_daemon overtaking ;;
    soak) with_daemon soak --set 'gpus.devices=[0,0]' ;;
    *)
        IFS=: read -r id count limit <<<"$1"
        local folder=$out/$id${limit:+-$limit}
        mkdir -p "$folder"
        watch_card bin/cuzk bench "$id" --repeat 1 --count "${count:-0}" --backend cuda ${limit:+--vram-limit "$limit"} \
            --keep "$folder" --json "$folder/bench.json" --trace "$folder/trace.json"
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
