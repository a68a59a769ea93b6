// The engine at one moment, for status pages and metrics.
#pragma once

#include "engine/job.hpp"
#include "groth16/backend.hpp"

namespace cuzk::engine {

struct DeviceReport {
    struct Work {
        std::string job_id;
        filecoin::ProofKind kind;
        size_t partition;
        Time since;
    };

    groth16::DeviceStatus hardware{};  ///< For a retired device, only its name and ordinal.
    std::optional<Work> work{};        ///< Empty when idle.
    bool retired = false;
    uint64_t bad_proofs = 0;  ///< Computed here, and failed verification.
    trace::Seconds busy{};    ///< Since the start.
};

/// A key that is loaded or being loaded. Its figures add up all devices.
struct KeyReport {
    enum class Tier : uint8_t {
        card,     ///< Resident where it is used, which for the CPU backend is host memory.
        host,     ///< Streamed to a card on every use.
        loading,  ///< Still on disk, or on its way.
    };

    filecoin::CircuitId circuit;
    Tier tier = Tier::loading;
    uint64_t host_bytes = 0;
    uint64_t card_bytes = 0;
    size_t users = 0;  ///< Jobs with partitions under way on it.
    trace::Seconds idle{};
};

struct JobReport {
    std::string id;
    filecoin::ProofKind kind;
    Priority priority;
    bool running = false;   ///< Work on a partition has begun.
    size_t partitions = 0;  ///< 0 until the request has been checked.
    size_t partitions_done = 0;
    trace::Seconds age{};
    std::vector<Activity> activities{};
};

/// The jobs of one kind: now, and since the start.
struct KindReport {
    size_t pending = 0;
    size_t running = 0;
    uint64_t completed = 0;
    uint64_t failed = 0;
    uint64_t cancelled = 0;
    uint64_t refused = 0;            ///< With QueueFull.
    trace::Seconds total_seconds{};  ///< The sum of `Timings::total` over the completed ones.
};

/// Host memory, as the budget counts it.
struct MemoryReport {
    uint64_t budget = 0;
    uint64_t keys = 0;     ///< With their circuits, and the buffers of loads.
    uint64_t queued = 0;   ///< Requests, and what they were decoded to.
    uint64_t working = 0;  ///< Decoding buffers and witnesses.

    uint64_t used() const { return keys + queued + working; }
};

struct Status {
    Time now{};
    trace::Seconds uptime{};
    bool serving = false;                 ///< It is not draining or about to, and has a device.
    std::vector<DeviceReport> devices{};  ///< In the order of the backends.
    std::vector<KeyReport> keys{};
    std::vector<JobReport> jobs{};  ///< The unfinished ones, in the order in which they are served.
    std::array<KindReport, filecoin::all_kinds.size()> kinds{};
    MemoryReport memory{};
    uint64_t key_loads = 0;  ///< Since the start, counting each device.
    uint64_t key_evictions = 0;
    size_t stored_results = 0;
    size_t solvers = 0;  ///< How many witnesses can be made at a time.

    const KindReport& of(filecoin::ProofKind kind) const { return kinds[static_cast<size_t>(kind)]; }
};

}  // namespace cuzk::engine
