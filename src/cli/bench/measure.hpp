// The benchmark of one circuit in this process. Every time runs from the request's bytes to a verified proof.
#pragma once

#include "engine/job.hpp"
#include "engine/settings.hpp"
#include "server/devices.hpp"

namespace cuzk::cli {

struct Measurement {
    filecoin::CircuitId circuit;
    std::string device{};
    trace::Seconds key_load{};

    /// One proof alone, with the key loaded.
    engine::Result alone{};
    trace::Seconds latency{};

    /// Then `count` proofs in flight together.
    size_t count = 0;
    trace::Seconds time_per_proof{};
    std::vector<trace::Stage> stages_per_proof{};

    trace::Seconds cpu_per_proof{};  ///< Of the `count`, or of the one alone if that is 0.
    uint64_t peak_rss = 0;           ///< Both peaks count from when the key is loaded.
    uint64_t peak_vram = 0;          ///< Of the device that held most.
    bool verified = true;            ///< By a check of its own, apart from the engine's.
};

/// Throws the error of any job that fails.
Measurement measure(const filecoin::Request& request, size_t count, const engine::Settings& settings,
                    const server::Devices& devices);

}  // namespace cuzk::cli
