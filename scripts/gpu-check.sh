#!/usr/bin/env bash
# gpu-check.sh OUT STEP...   runs checks and benchmarks from an unpacked bundle, and goes on after a failure.
#
#   tests            the GPU tests
#   sanitizer        the small GPU tests under compute-sanitizer
#   kernels          the card's limits, and the NTT and the MSM alone
#   setup:ID[:DIR]   writes a test key to $CUZK_CHECK_KEYS (/var/tmp/cuzk-check), which later steps then use for ID.
#                    With DIR, such as a folder in /dev/shm when the disk is full, it writes there and leaves links
#   prepare:ID       prepares that key within 22 GiB of the card, into $CUZK_CHECK_PREPARED (/dev/shm/cuzk-check)
#   overtaking       50 WinningPoSts at random moments, sent to a daemon that has ten 32 GiB PoReps queued
#   reloading        three reloads within 9 GiB of the card, under 32 GiB PoReps and a WinningPoSt every two seconds.
#                    No call may fail, and no WinningPoSt take over 1 s. reloading:2k rehearses it on the CPU
#   first-proof      the time from starting a daemon to its first PoRep, with the file of setup:porep-32g in the page cache
#   small-host:ID[:N]
#                    a daemon within 9 GiB of the card and 16 GiB of the host, page cache included, with the file of
#                    setup:ID on disk: one job alone and then N together (0), each time beside WinningPoSts
#   idle             what a daemon within 9 GiB of the card still holds after a proof under each key that setup wrote
#   soak             2,000 small proofs of all kinds on two logical devices, a fifth of them given up
#   front-ends       one 32 GiB PoRep each through gRPC, the Damocles processor and the Lotus worker, under the key of
#                    setup:porep-32g. It needs bin/lotus-miner-mock, which `make conformance` builds
#   non-interactive:FORM
#                    a non-interactive 32 GiB PoRep alone, under a plain or a prepared key
#   aggregate:DIR    cuzk aggregate of the sectors in DIR, which `cuzk-conformance simulate` has written, under a test SRS
#   ID[:FORM[:N[:LIMIT[:CPUS]]]]
#                    cuzk bench ID under a plain or a prepared key: one proof alone, then N together (0), under this
#                    --vram-limit, and on these CPUs (as in 0-3) once the key is loaded
#
# $CUZK_CHECK_FLAGS is passed to each benchmark, as in "--set diagnosis.pin_keys=false".
# Each benchmark leaves its figures, statement, proof and verifying key in a folder of OUT, for the reference verifier.
# shellcheck disable=SC2329 # with_daemon calls functions by name.
set -uo pipefail
out=$(realpath "$1")
shift
mkdir -p "$out"
cd "$(dirname "$0")/.." || exit
export CUZK_REQUIRE_GPU=1
keys=${CUZK_CHECK_KEYS:-/var/tmp/cuzk-check}
read -ra further_flags <<<"${CUZK_CHECK_FLAGS:-}"
launcher=()
key_files=(--params "$keys" --set "srs.prepared_cache=${CUZK_CHECK_PREPARED:-/dev/shm/cuzk-check}")

# choose_key ID [FORM]   sets $key to the flags for the key's files if setup:ID has written them, and prepare:ID if the form
#                        is prepared; or else for a key from the trapdoor.
choose_key() {
    local step=written
    [[ ${2:-} != prepared ]] || step=prepared
    key=(--test-key-seed 1)
    [[ ! -e $keys/$1.$step ]] || key=("${key_files[@]}" --test-keys)
}

prepare() {
    bin/cuzk params prepare "$1" "${key_files[@]}" --test-keys --vram-limit 22GiB --log-level info && touch "$keys/$1.prepared"
}

setup() {
    local id folder written
    IFS=: read -r id folder <<<"$1"
    written=$(bin/cuzk params setup "$id" --params "${folder:-$keys}") && mkdir -p "$keys" || return
    [[ -z $folder ]] || xargs --delimiter='\n' ln --symbolic --relative --target-directory="$keys" <<<"$written" || return
    touch "$keys/$id.written"
}

sanitize() {
    compute-sanitizer --error-exitcode 1 --tool "$1" bin/gpu-tests --gtest_brief=1 --gtest_filter="$2"
}

# Prints the most that the driver sees in use on the card while a command runs.
watch_card() {
    nvidia-smi --query-gpu=memory.used --format=csv,noheader,nounits --loop-ms=100 >"$out/memory" &
    local watcher=$!
    "$@"
    local status=$?
    kill $watcher
    echo "most in use on the card: $(sort --numeric-sort "$out/memory" | tail --lines=1) MiB"
    rm "$out/memory"
    return $status
}

# with_daemon FUNCTION [FLAG...]   calls FUNCTION while a daemon listens on $address.
with_daemon() {
    address=unix://$(mktemp --directory)/cuzk.sock
    "${launcher[@]}" bin/cuzk serve --config /dev/null --listen "$address" --backend "${backend:-cuda}" "${@:2}" >"$out/$1.log" 2>&1 &
    daemon=$!
    local first=$daemon
    until grep --quiet 'cuzk-daemon ready' "$out/$1.log"; do
        kill -0 $daemon || return
        sleep 0.1
    done
    "$1"
    local status=$?
    kill $daemon
    wait $first && return $status
}

overtaking() {
    bin/cuzk bench --addr "$address" "${key[@]}" --keep "$out/overtaking" --json "$out/overtaking.json" \
        porep-32g,queued=10,background winning-32g,count=50,pause=700ms
}

# await_lines COUNT PATTERN   waits until the log of `reloading` has so many such lines. Fails if the load ends first.
await_lines() {
    until (($(grep --count "$2" "$out/reloading.log") >= $1)); do
        kill -0 "$load" || return
        sleep 0.1
    done
}

reloading() {
    local size=${sector:?} round load status=0
    local sealed="(porep-$size) completed"
    bin/cuzk preload "winning-$size" --addr "$address" || return
    bin/cuzk bench --addr "$address" "${key[@]}" --json "$out/reloading.json" \
        "porep-$size,count=10,queued=2" "winning-$size,background,pause=2s" >"$out/reloading.txt" &
    load=$!
    for round in 1 2 3; do
        await_lines $(($(grep --count "$sealed" "$out/reloading.log") + 1)) "$sealed" && kill -HUP "$daemon" &&
            await_lines "$round" 'has taken over' || status=1
        ((status == 0)) || break
        daemon=$(sed --quiet 's/.*process \([0-9]*\) has taken over/\1/p' "$out/reloading.log" | tail --lines=1)
        await_lines "$round" 'the old process has exited' || status=1
    done
    wait "$load" || status=1
    cat "$out/reloading.txt"
    grep --extended-regexp 'reload|taken over|old process' "$out/reloading.log"
    # The columns are the circuit, completed, cancelled, refused, failed, median and worst.
    awk '/^(porep|winning)-/ && ($4 + $5 > 0 || $1 == "winning-32g" && $7 > 1) { exit 1 }' "$out/reloading.txt" &&
        return "$status"
}

prove_sample() { time bin/cuzk prove "$out/sample.json" --addr "$address" -o /dev/null --keep "$out/$1"; }

# write_c1 FOLDER   writes a sample PoRep's C1 output to FOLDER/c1.json. A client reads it faster than a whole request.
write_c1() { bin/cuzk sample porep-32g -o "$1/request.json" && member vanilla_proof "$1/request.json" >"$1/c1.json"; }

first_proof() {
    local seal
    seal=$(mktemp --directory)
    choose_key porep-32g
    write_c1 "$seal" || return
    for limit in 0 9GiB; do
        started=${EPOCHREALTIME/./}
        with_daemon prove_first "${key[@]}" --vram-limit $limit || return
        mv "$out/prove_first.log" "$out/first-proof-$limit.log"
    done
    rm -r "$seal"
}

prove_first() {
    bin/cuzk prove --c1 "$seal/c1.json" --addr "$address" -o /dev/null --keep "$out/first-proof-$limit" &&
        echo "from the start: $(((${EPOCHREALTIME/./} - started) / 1000)) ms"
}

beside_winning_posts() {
    bin/cuzk bench --addr "$address" "${key[@]}" winning-32g,count=30,pause=1s &
    local posts=$!
    "$@" && wait "$posts"
}

from_disk() {
    bin/cuzk preload winning-32g --addr "$address" && beside_winning_posts prove_sample "alone-$id" || return
    ((${count:-0} == 0)) || bin/cuzk bench --addr "$address" "${key[@]}" --json "$out/small-host-$id.json" \
        --keep "$out/small-host-$id" "$id,count=$count,queued=$count" winning-32g,background,pause=1500ms
}

small_host() {
    local id count group=/sys/fs/cgroup/cuzk-check file
    IFS=: read -r id count <<<"$1"
    [[ -e $keys/winning-32g.written ]] || setup winning-32g
    choose_key "$id"
    file=$keys/$(bin/cuzk params list "$id" --params "$keys" | awk 'END { print $NF }')
    bin/cuzk sample "$id" -o "$out/sample.json"
    sync "$file" && dd if="$file" iflag=nocache count=0 status=none
    echo "the disk, over 8 GiB: $(dd if="$file" of=/dev/null iflag=direct bs=64M count=128 2>&1 | tail --lines=1)"
    mkdir -p $group && echo 16G >$group/memory.max || return
    # shellcheck disable=SC2016 # The inner shell joins the group, and then becomes the daemon.
    local launcher=(sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group")
    with_daemon from_disk "${key[@]}" --vram-limit 9GiB && rm "$out/sample.json"
}

pinned_on_this_machine() {
    awk '/^nr_foll_pin_acquired/ { n += $2 } /^nr_foll_pin_released/ { n -= $2 } END { print "pinned:", n * 4, "kB" }' /proc/vmstat
}

idle() {
    local written id
    for written in "$keys"/*.written; do
        id=$(basename "$written" .written)
        bin/cuzk sample "$id" -o "$out/sample.json" && prove_sample "idle-$id" && pinned_on_this_machine || return
    done
    rm "$out/sample.json"
    sleep 7
    echo "idle:" && grep Rss "/proc/$daemon/status" && pinned_on_this_machine && bin/cuzk status --addr "$address"
}

# member NAME FILE   prints the bytes of a JSON member that is in base64.
member() { grep --only-matching "\"$1\": *\"[^\"]*" "$2" | cut --delimiter='"' --fields=4 | base64 --decode; }

through_each_front_end() {
    bin/cuzk preload porep-32g --addr "$address" || return
    echo "gRPC" && time bin/cuzk prove --c1 "$seal/c1.json" --addr "$address" -o /dev/null --keep "$out/front-ends" || return
    echo "Damocles" && time bin/cuzk processor c2 --addr "$address" <"$seal/task" >"$out/front-ends/damocles.json"
    grep --quiet '"err_msg":null' "$out/front-ends/damocles.json" || return
    cp "$out/front-ends/statement.json" "$seal/new" && mv "$seal/new" "$seal/statement.json" && wait "$miner"
}

# The mock miner sends its call once the statement is in the folder, and prints the time that the call took.
front_ends() {
    local seal miner
    seal=$(mktemp --directory)
    choose_key porep-32g
    write_c1 "$seal" || return
    { printf '{"id":1,"task":{"sector_id":1,"miner_id":1000,"c1out":' && member Phase1Out "$seal/c1.json" && echo '}}'; } >"$seal/task"
    timeout 120 bin/lotus-miner-mock -sector-size $((32 << 30)) "$seal/miner-api" "$out/front-ends" "$seal" &
    miner=$!
    while [[ ! -s $seal/miner-api ]] && kill -0 $miner; do sleep 0.1; done
    MINER_API_INFO=$(<"$seal/miner-api") with_daemon through_each_front_end "${key[@]}" \
        --set lotus.listen=127.0.0.1:0 --set "lotus.state_dir=$seal/state" --set 'lotus.kinds=["porep"]' && rm -r "$seal"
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

# Writes the test SRS of seed 1 once, and sets $srs to its path.
choose_srs() {
    srs=$keys/v28-fil-inner-product-v1.srs
    [[ -e $srs ]] || bin/cuzk params setup srs --params "$keys"
}

non_interactive() {
    local prepared=never
    [[ $1 != prepared ]] || prepared=always
    choose_srs
    choose_key porep-32g "$1"
    watch_card bin/cuzk bench porep-32g --non-interactive "${key[@]}" --set "srs.prepared_keys=$prepared" --backend cuda \
        --repeat 1 --count 0 --keep "$out/non-interactive" --json "$out/non-interactive.json"
}

aggregate() {
    choose_srs
    time bin/cuzk aggregate "$1"/*/ --vk "$1/key.vk" --srs "$srs" --test-keys --keep "$out/aggregate"
}

# on_cpus CPUS LOG COMMAND...   runs the command, and confines it to the CPUs once its log says that a key is loaded.
on_cpus() {
    "${@:3}" 2>"$2" &
    local command=$!
    until grep --quiet --no-messages 'loaded the' "$2" || ! kill -0 "$command"; do sleep 0.005; done
    [[ -z $1 ]] || taskset --all-tasks --cpu-list --pid "$1" "$command" >/dev/null
    wait "$command" || { cat "$2" && false; }
}

bench() {
    IFS=: read -r id form count limit cpus <<<"$1"
    local folder=$out/${1//:/_} prepared=never
    [[ $form != prepared ]] || prepared=always
    mkdir -p "$folder"
    choose_key "$id" "$form"
    watch_card on_cpus "$cpus" "$folder/log" bin/cuzk bench "$id" "${key[@]}" --set "srs.prepared_keys=$prepared" \
        --repeat "$((${count:-0} > 0 ? 1 : 3))" --count "${count:-0}" --backend cuda ${limit:+--vram-limit "$limit"} --log-level info \
        --keep "$folder" --json "$folder/bench.json" --trace "$folder/trace.json" "${further_flags[@]}"
}

run() {
    case $1 in
    setup:*) setup "${1#*:}" ;;
    prepare:*) prepare "${1#*:}" ;;
    kernels) bin/cuzk-stages limits && bin/cuzk-stages kernels 20 24 27 ;;
    tests) bin/gpu-tests --gtest_brief=1 --gtest_filter='-KeyPlans.*:Kites.*:EmulatedCard.*' ;;
    sanitizer)
        sanitize memcheck 'Arithmetic.*:Sums/*:*Transforms.*:CudaBackend.*:*KeyInFiles.*:RealCard.MakesTheKeys*-*Refuses*:*AnotherUser*' &&
            sanitize racecheck 'CudaBackend.ProvesWith*' &&
            sanitize synccheck 'CudaBackend.ProvesWith*' &&
            sanitize initcheck 'CudaBackend.ProvesWith*:*KeyInFiles.ProvesBy*:CudaBackend.Streams*:CudaBackend.Serves*:PointTransforms.Multiply*'
        ;;
    overtaking)
        choose_key porep-32g
        [[ ${key[0]} == --test-key-seed || -e $keys/winning-32g.written ]] || setup winning-32g
        with_daemon overtaking "${key[@]}"
        ;;
    first-proof) first_proof ;;
    small-host:*) small_host "${1#*:}" ;;
    idle) with_daemon idle "${key_files[@]}" --test-keys --vram-limit 9GiB ;;
    front-ends) front_ends ;;
    non-interactive:*) non_interactive "${1#*:}" ;;
    aggregate:*) aggregate "${1#*:}" ;;
    reloading)
        choose_key porep-32g
        [[ ${key[0]} == --test-key-seed || -e $keys/winning-32g.written ]] || setup winning-32g
        sector=32g watch_card with_daemon reloading "${key[@]}" --vram-limit 9GiB
        ;;
    reloading:2k)
        for id in {porep,winning}-2k; do [[ -e $keys/$id.written ]] || setup "$id"; done
        choose_key porep-2k
        sector=2k backend=cpu with_daemon reloading "${key[@]}"
        ;;
    soak) with_daemon soak --test-key-seed 1 --set 'gpus.devices=[0,0]' ;;
    *) bench "$1" ;;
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
