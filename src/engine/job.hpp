// What goes into the engine, and what comes out.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "filecoin/request.hpp"
#include "filecoin/statement.hpp"
#include "groth16/verifier.hpp"
#include "trace/timeline.hpp"

namespace cuzk::engine {

enum class Priority : uint8_t { low, normal, high, critical };

/// Critical for WinningPoSt, high for WindowPoSt, otherwise normal.
constexpr Priority usual_priority(filecoin::ProofKind kind) {
    switch (kind) {
        case filecoin::ProofKind::porep:
        case filecoin::ProofKind::snap: return Priority::normal;
        case filecoin::ProofKind::window_post: return Priority::high;
        case filecoin::ProofKind::winning_post: return Priority::critical;
    }
    filecoin::unknown_kind();
}

struct Submission {
    /// Any text. A submission with the id and the request of an unfinished job joins that job, unless the id is empty.
    std::string request_id{};
    std::optional<Priority> priority{};  ///< If empty, the job takes `usual_priority`.
    filecoin::Request request{};
    /// The time that the request has spent before submission, such as being read. The job's clock starts at the first.
    std::vector<trace::Span> spans{};
    std::string caller{};  ///< Who sent the request, for the record and for `Settings::max_jobs_per_caller`.
};

/// Whose a job is. Callers who join an unfinished job do not change this.
struct Origin {
    std::string caller{};
    uint64_t miner_id = 0;
    uint64_t sector_number = 0;
};

/// Identifies one caller's wait for a job. The value 0 means no wait.
enum class WaiterId : uint64_t {};

struct Receipt {
    /// Usually the request's id. "#2", "#3" and so on are appended if other work has had that id. A request
    /// whose id is empty or longer than 1 KiB gets a new UUID.
    std::string job_id;
    size_t queue_position = 0;  ///< How many unfinished jobs go before this one.
    WaiterId waiter{};          ///< Set by `Engine::prove`, for use with `Engine::detach`.
};

/// The queue has no room for a job of this kind now. The message has the figures.
struct QueueFull : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The engine takes no more work: it is draining, or has no device left.
struct Unavailable : std::runtime_error {
    using std::runtime_error::runtime_error;
};

enum class Outcome : uint8_t {
    completed,  ///< The proof has been verified.
    failed,
    cancelled,
    timed_out,  ///< The caller's wait ended first. The job goes on.
};

constexpr std::string_view name(Outcome outcome) {
    return std::array{"completed", "failed", "cancelled", "timed_out"}[static_cast<size_t>(outcome)];
}

/// What made a job fail.
enum class Cause : uint8_t {
    bad_request,  ///< The request is malformed, or failed its check.
    key,          ///< The key file is missing, damaged or the wrong one, or was replaced during the job.
    host_memory,  ///< The host, or the engine's budget, had no room.
    card_memory,  ///< No card had room.
    card_fault,   ///< A card failed or hung, or the job needs a card and none is in service.
    bad_proof,    ///< A proof did not verify, although the request passed its check.
    internal,     ///< cuzk has a bug.
};

inline constexpr std::array all_causes = {Cause::bad_request, Cause::key,       Cause::host_memory, Cause::card_memory,
                                          Cause::card_fault,  Cause::bad_proof, Cause::internal};

constexpr std::string_view name(Cause cause) {
    return std::array{
        "bad_request", "key", "host_memory", "card_memory", "card_fault", "bad_proof", "internal"}[static_cast<size_t>(
        cause)];
}

using Time = trace::Clock::time_point;

/// One step of a job, or of one of its partitions.
struct Activity {
    /// `early_sums` is a leg of a pass, but not the last. Other steps may come before the next leg.
    enum class Kind : uint8_t { checking, solving, quotient, early_sums, sums, verification };

    Kind kind;
    size_t partition = 0;
    std::optional<size_t> device{};
    size_t shared_by = 1;  ///< How many partitions the step serves, counting all jobs.
    Time start{};
    std::optional<Time> end{};  ///< Empty while the step runs.
    bool succeeded = false;
};

constexpr std::string_view name(Activity::Kind kind) {
    return std::array{
        "checking", "solving", "quotient", "early_sums", "sums", "verification"}[static_cast<size_t>(kind)];
}

/// `synthesis` and `device` add up all partitions and overlap, so their sum may exceed `total`.
struct Timings {
    trace::Seconds queue_wait{};  ///< From submission to the job's first use of a device, less `key_load`.
    trace::Seconds key_load{};    ///< How long the job waited for its key to load.
    trace::Seconds synthesis{};   ///< Decoding, checking and making witnesses.
    trace::Seconds device{};      ///< Quotients and sums.
    trace::Seconds total{};       ///< From the request's first byte to the result.
    /// Like `device`, but jobs that shared a pass split its time, so that the figures of all jobs can be added up.
    trace::Seconds device_share{};
};

struct Result {
    std::string job_id{};
    filecoin::ProofKind kind{};
    Outcome outcome = Outcome::failed;
    std::string proof{};           ///< If completed: 192 bytes for each partition.
    std::string error{};           ///< If not completed: why not.
    std::optional<Cause> cause{};  ///< Set if the engine failed the job.
    Timings timings{};
    Time finished{};
    size_t partitions = 0;

    std::optional<filecoin::CircuitId> circuit{};                  ///< Set if the request passed its check.
    std::shared_ptr<const filecoin::Statement> statement{};        ///< Set if the request passed its check.
    std::shared_ptr<const groth16::VerifyingKey> verifying_key{};  ///< Set if the job completed.
    /// A stored result, which `Engine::await` repeats, has no activities and no spans.
    std::vector<Activity> activities{};
    std::vector<trace::Span> spans{};
    std::vector<uint64_t> bad_sectors{};  ///< The numbers of the sectors for which a PoSt failed its check.
    Origin origin{};
    /// With `Settings::keep_requests`, `Observer::job_finished` gets the request of a job that has failed.
    std::shared_ptr<const filecoin::Request> request{};
};

using OnResult = std::function<void(const Result&)>;

enum class Cancellation : uint8_t { not_found, already_finished, was_queued, was_running };

struct Preloaded {
    std::string error{};  ///< Empty if the key is loaded.
    bool already_loaded = false;
    trace::Seconds time{};
};

using OnPreloaded = std::function<void(const Preloaded&)>;

struct Evicted {
    bool was_loaded = false;
    bool in_use = false;       ///< The key stays, because a job is using it or it is being loaded.
    uint64_t freed_bytes = 0;  ///< Host and card memory together.
};

}  // namespace cuzk::engine
