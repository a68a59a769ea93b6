#include <algorithm>

#include "backend/cpu/backend.hpp"
#include "base/file.hpp"
#include "cli/bench/report.hpp"
#include "cli/options.hpp"
#include "cli/progress_bar.hpp"
#include "cli/results.hpp"
#include "engine/keys.hpp"
#include "filecoin/proofs.hpp"
#include "server/rpc/request_file.hpp"

namespace cuzk::cli {
namespace {

namespace fs = std::filesystem;

constexpr Flag ids{"ID", "ID",
                   "A circuit. With --addr, any number of "
                   "ID[,count=N][,background][,queued=N][,pause=TIME][,cancel=PERCENT]",
                   true, true};
constexpr Flag count_flag{"--count", "N", "How many proofs follow the one alone; with --addr, a stream's count [3]"};
constexpr Flag request_file{"--request", "FILE", "Prove this request and not a sample"};
constexpr Flag seed_flag{"--seed", "N", "For the samples, pauses and cancellations [1]"};
constexpr Flag json_file{"--json", "FILE", "Also write the results here"};

struct Bench {
    const Arguments& arguments;
    uint64_t count = arguments.number(count_flag, UINT32_MAX).value_or(3);
    uint64_t seed = arguments.number(seed_flag).value_or(1);
    server::Config config = tool_config(arguments);
    std::optional<fs::path> keep_in = keep_folder(arguments);

    bool has_key_flag() const {
        return std::ranges::any_of(key_flags(), [&](const Flag& flag) { return arguments.has(flag); });
    }

    /// The request that was given, or else so many samples.
    std::vector<filecoin::Request> requests(filecoin::CircuitId circuit, size_t samples) const {
        if (const auto path = arguments.text(request_file)) {
            filecoin::Request request = rpc::read_request(*path).request;
            const filecoin::CircuitId found = circuit_of(filecoin::statement_of(request));
            if (found == circuit) return {std::move(request)};
            throw InputError(fmt::format("{} is a request of {}, not of {}", *path, found.name(), circuit.name()));
        }
        ProgressBar bar;
        std::vector<filecoin::Request> made(samples);
        for (size_t i = 0; i < samples; ++i) {
            bar.show("making samples of " + circuit.name(), i, samples);
            made[i] = filecoin::sample(circuit, seed + i);
        }
        return made;
    }

    template <class Report>
    void publish(const Report& report) const {
        print(report);
        if (const auto path = arguments.text(json_file)) write_file(*path, as_bytes(to_json(report)));
        if (report.verified == false) throw std::runtime_error("a proof does not verify");
    }
};

void bench_here(const Bench& bench) {
    if (bench.arguments.texts(ids).size() > 1) throw UsageError("a mix of circuits needs --addr");
    const filecoin::CircuitId circuit = *bench.arguments.get(ids, filecoin::CircuitId::parse);
    engine::Settings settings = bench.config.engine;
    if (!bench.has_key_flag()) settings.keys.test_key_seed = 1;
    const server::Devices devices = open_devices_for(circuit, bench.config.devices);

    const Measurement measured = measure(bench.requests(circuit, 1).front(), bench.count, settings, devices);
    if (bench.keep_in) keep(*bench.keep_in, *measured.alone.statement, measured.alone);
    bench.publish(measured);
}

bool all_verify(const Traffic& traffic, const engine::KeySettings& keys) {
    if (traffic.proved.empty()) return true;
    ProgressBar bar;
    const trace::Progress progress = bar.track("verifying " + traffic.stream.circuit.name());
    const groth16::VerifyingKey key = open_verifying_key(keys, traffic.stream.circuit, *cpu::open_backend());
    std::vector<filecoin::PublicInputs> inputs;
    inputs.reserve(traffic.requests.size());
    for (const auto& request : traffic.requests) inputs.push_back(public_inputs(statement_of(request)));
    size_t done = 0;
    return std::ranges::all_of(traffic.proved, [&](const Traffic::Proved& proved) {
        progress(done++, traffic.proved.size());
        return filecoin::verify(key, inputs[proved.request], as_bytes(proved.result.proof));
    });
}

/// The first proof of each circuit. If there are several circuits, each has a folder of its name.
void keep_first_proofs(const fs::path& folder, std::span<const Traffic> load) {
    for (const Traffic& traffic : load) {
        if (traffic.proved.empty()) continue;
        const Traffic::Proved& first = traffic.proved.front();
        keep(load.size() == 1 ? folder : folder / traffic.stream.circuit.name(),
             statement_of(traffic.requests[first.request]), first.result);
    }
}

void bench_daemon(const Bench& bench) {
    bench.arguments.forbid(device_flags(), "is for the daemon to choose");
    const std::vector<Stream> streams = bench.arguments.all(ids, Stream::parse);
    if (std::ranges::all_of(streams, &Stream::background)) throw UsageError("every stream is in the background");
    const rpc::Client daemon = connect(bench.arguments);
    std::vector<Traffic> load;
    for (Stream stream : streams) {
        stream.count = stream.count.value_or(bench.count);
        daemon.preload(stream.circuit);
        // Several, so that a proof which went to the wrong caller would not verify.
        load.push_back({stream, bench.requests(stream.circuit, std::clamp<size_t>(stream.queued, 2, 16))});
    }

    LoadReport report{load, run_load(daemon, load, bench.seed), std::nullopt};
    if (bench.keep_in) keep_first_proofs(*bench.keep_in, load);
    if (bench.has_key_flag()) {
        report.verified = std::ranges::all_of(
            load, [&](const Traffic& traffic) { return all_verify(traffic, bench.config.engine.keys); });
    }
    bench.publish(report);
    for (const Traffic& traffic : load) {
        if (!traffic.failures.empty()) throw std::runtime_error("a job failed: " + traffic.failures.front());
    }
}

void run_bench(const Arguments& arguments) {
    if (const auto path = arguments.text(json_file)) check_writable(*path);
    (arguments.has(flag::address) ? bench_daemon : bench_here)(Bench{arguments});
}

}  // namespace

Command bench_command() {
    return {"bench",
            "Time a circuit in this process, or put a mixed load on a daemon",
            "cuzk bench porep-32g --count 5 --json result.json\n"
            "  cuzk bench --addr 127.0.0.1:9820 porep-32g,queued=10,background winning-32g,count=50,pause=2s",
            {{ids, count_flag, request_file, seed_flag, json_file, flag::keep},
             key_flags(),
             device_flags(),
             client_flags(),
             config_flags()},
            run_bench};
}

}  // namespace cuzk::cli
