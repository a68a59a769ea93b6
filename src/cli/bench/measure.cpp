#include "cli/bench/measure.hpp"

#include <algorithm>

#include "cli/bench/usage.hpp"
#include "cli/local_prover.hpp"
#include "cli/results.hpp"
#include "filecoin/proofs.hpp"

namespace cuzk::cli {
namespace {

using trace::Clock;

/// Whether a first proof's one-off costs would show in its time.
bool is_small(filecoin::CircuitId circuit) {
    return circuit.kind == filecoin::ProofKind::winning_post || circuit.size <= filecoin::SectorSize::mib8;
}

/// As many at once as the queue takes. They have no ids, so none joins another.
std::vector<engine::Result> prove_together(LocalProver& prover, const filecoin::Request& request, size_t count) {
    std::vector<std::future<engine::Result>> jobs;
    std::vector<engine::Result> results;
    const auto collect_oldest = [&] { results.push_back(completed(jobs[results.size()].get())); };
    while (jobs.size() < count) {
        try {
            jobs.push_back(prover.start({.request = request}));
        } catch (const engine::QueueFull&) {
            if (results.size() == jobs.size()) throw;
            collect_oldest();
        }
    }
    while (results.size() < count) collect_oldest();
    return results;
}

std::vector<trace::Stage> mean_stages(const std::vector<engine::Result>& results) {
    trace::Timeline all;
    for (const engine::Result& result : results) {
        for (trace::Span& span : result.timeline->spans()) all.add(std::move(span));
    }
    std::vector<trace::Stage> stages = all.stages();
    for (trace::Stage& stage : stages) {
        stage.count = divide_up(stage.count, results.size());
        stage.total /= static_cast<double>(results.size());
    }
    return stages;
}

}  // namespace

Measurement measure(const filecoin::Request& request, size_t count, const engine::Settings& settings,
                    const server::Devices& devices) {
    const filecoin::Statement statement = filecoin::statement_of(request);
    Measurement measured{.circuit = circuit_of(statement), .count = count};
    ProgressBar bar;
    LocalProver prover(settings, devices, bar);
    measured.key_load = prover.load_key(measured.circuit);
    for (const auto& device : devices) device->trim();
    const PeakMemory peak;
    if (is_small(measured.circuit)) prove_together(prover, request, 1);

    std::vector<engine::Result> proofs;
    const auto time_per_proof = [&](size_t jobs) {
        const auto start = Clock::now();
        const auto cpu_before = cpu_time();
        proofs = prove_together(prover, request, jobs);
        measured.cpu_per_proof = (cpu_time() - cpu_before) / jobs;
        return trace::Seconds(Clock::now() - start) / jobs;
    };
    measured.latency = time_per_proof(1);
    measured.alone = proofs.front();
    if (count > 0) {
        measured.time_per_proof = time_per_proof(count);
        measured.stages_per_proof = mean_stages(proofs);
        proofs.push_back(measured.alone);
    }

    measured.peak_rss = peak.bytes();
    for (const auto& device : devices) {
        const groth16::DeviceStatus status = device->status();
        measured.device += (measured.device.empty() ? "" : " + ") + status.name;
        measured.peak_vram = std::max(measured.peak_vram, status.vram_peak);
    }
    const filecoin::PublicInputs inputs = filecoin::public_inputs(statement);
    measured.verified = std::ranges::all_of(proofs, [&](const engine::Result& result) {
        return filecoin::verify(*result.verifying_key, inputs, as_bytes(result.proof));
    });
    return measured;
}

}  // namespace cuzk::cli
