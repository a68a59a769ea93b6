// What an operator chooses about the engine.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "filecoin/circuit_id.hpp"

namespace cuzk::engine {

/// When a prepared key takes the place of a plain one.
enum class PreparedKeys : uint8_t {
    automatic,  ///< The prepared key is used if its file is there and undamaged.
    never,
    always,  ///< A sealing job fails without a good prepared file. Test keys in memory are made prepared.
};

/// Where keys come from.
struct KeySettings {
    std::filesystem::path folder{};  ///< Holds `.params` and `.vk` files under mainnet's names.
    bool test_keys = false;          ///< Accept files that are not mainnet's.
    /// Make insecure keys in memory, on demand, and read no file.
    std::optional<uint64_t> test_key_seed{};
    PreparedKeys prepared = PreparedKeys::automatic;
    std::filesystem::path prepared_folder{};  ///< Holds prepared files. If empty, they are in `folder`.
};

struct Settings {
    KeySettings keys{};
    /// These keys are loaded at start, in the background, and kept ready. A failure is logged. A WinningPoSt key is
    /// tried again each minute while it is not loaded, unless a caller has evicted it.
    std::vector<filecoin::CircuitId> preload{};
    /// Also preloads each WinningPoSt key whose file is in the folder, or arrives there. A daemon wants this; a single
    /// proof does not.
    bool preload_winning = false;

    /// Host memory for keys, requests and working buffers. If empty, the host's limit less `safety_margin`.
    /// The budget never exceeds the host's limit, which is the least of MemTotal and the cgroups' limits.
    std::optional<uint64_t> memory_budget{};
    /// If empty, a sixteenth of the host's limit and at most 5 GiB, which on a host with 16 GiB leaves room to pin H.
    std::optional<uint64_t> safety_margin{};

    /// A key that has not been used for this long is closed, which frees its place on the cards, unless it is
    /// WinningPoSt's or named in `preload`. If empty, keys stay open.
    std::optional<std::chrono::milliseconds> eviction_idle = std::chrono::minutes(5);
    /// A device that has been idle for this long gives back its working memory, and unpins key files.
    std::chrono::milliseconds trim_idle = std::chrono::seconds(5);
    /// How long a job waits for memory that other processes hold, or for a stalled disk, before it fails. With 0, the
    /// job fails as soon as each device has been tried. A preload and a WinningPoSt wait for 30 s at most.
    std::chrono::milliseconds memory_wait = std::chrono::minutes(10);
    /// A card whose work makes no progress for this long is retired as hung. If empty, the engine waits for ever.
    /// The CPU backend is never retired, since one of its slices can take minutes.
    std::optional<std::chrono::milliseconds> hang_timeout = std::chrono::minutes(5);

    /// How many jobs that are already queued may share one pass over a streamed key. If empty, eight where the key
    /// is too large for the budget and so comes from disk, and otherwise up to four sealing jobs.
    std::optional<size_t> max_batch_size{};
    /// The most unfinished jobs of each kind. Memory may set a lower bound.
    size_t max_queued_jobs = 256;
    /// The most unfinished jobs of each kind that one caller may have, parked ones included. 0 is no limit.
    size_t max_jobs_per_caller = 0;
    /// Whether a job keeps its request until it ends, so that a failure can be saved. The budget pays for that.
    bool keep_requests = false;
    /// Whether `Engine::prove` parks a request for which the queue has no room, rather than refuse it.
    bool park_when_full = false;
    /// The most memory for parked sealing requests. Each kind of PoSt has as much again. See `parking_limit`.
    std::optional<uint64_t> max_parked_memory{};
    /// How many finished jobs can still be awaited. The oldest is forgotten first.
    size_t stored_results = 256;

    /// Whether 32 and 64 GiB sectors may be proved on the CPU backend, where one takes hours.
    bool production_on_cpu = false;
};

}  // namespace cuzk::engine
