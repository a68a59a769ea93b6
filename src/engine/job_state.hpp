// A job while it is in the engine.
#pragma once

#include <map>

#include "engine/key_store.hpp"
#include "engine/observer.hpp"

namespace cuzk::engine {

/// One of a job's Groth16 proofs, on its way from no witness to verified bytes.
class Partition {
public:
    /// A partition goes through these in order. In `solving`, `in_quotient`, `in_sums` and `verifying`, a step is
    /// working on it outside the lock. A leg of early sums holds a partition in `in_quotient` or `in_sums`, whichever
    /// is next, and then puts it back.
    enum class Phase : uint8_t {
        waiting,
        solving,
        solved,
        in_quotient,
        awaiting_sums,
        in_sums,
        awaiting_verification,
        verifying,
        done,
    };

    Phase phase() const { return phase_; }
    /// Goes to the next phase, or back to an earlier one, and releases what that phase does not need.
    void enter(Phase next);

    std::unique_ptr<Draft> draft;  ///< Set from `solved` on. While a step is running, only that step may touch it.
    Reservation memory;            ///< Pays for the draft.
    KeyLease key;                  ///< Set from `in_quotient` on, since the sums need the key that gave the quotient.
    size_t device = 0;             ///< The device that worked on this partition last.
    std::string proof;             ///< Set in `done`.
    /// How many sections of a pass the draft's sums cover. A draft never outlasts its key, so all are of one key.
    unsigned sections_summed = 0;
    /// The device on which this partition's quotient failed, or its proof came out bad. A second such failure fails
    /// the job.
    std::optional<size_t> failed_on;
    /// The device whose fault ended this partition's pass of sums. If the repeated pass fails too, so does the job.
    std::optional<size_t> sums_failed_on;
    /// Whether any device may compute the sums. At first they are left to the device of the quotient.
    bool sums_may_move = false;

private:
    Phase phase_ = Phase::waiting;
};

/// Running steps share the ownership of their job, so a cancelled job holds its memory until its last step has stopped.
struct Job {
    enum class Phase : uint8_t { parked, received, checking, checked, finished };

    /// Whether the job waits, as its bare request, for room in the queue.
    bool is_parked() const { return phase == Phase::parked; }
    bool is_finished() const { return phase == Phase::finished; }
    /// Whether the job is checked, unfinished, and for this circuit.
    bool needs(filecoin::CircuitId circuit) const { return phase == Phase::checked && input->circuit == circuit; }
    /// The order of service: urgent jobs go first, then higher priorities, then earlier arrivals.
    bool goes_before(const Job& other) const;
    /// How many partitions are in a phase from `first` to `last`.
    size_t count(Partition::Phase first, Partition::Phase last) const;
    size_t count(Partition::Phase only) const { return count(only, only); }
    bool is_running() const { return count(Partition::Phase::waiting) != partitions.size(); }
    /// Records the time since the job's last step ended as a "queue" span. Does nothing while a step is running.
    void stop_waiting(Time now);
    /// Returns a line for the log that reads: job "ID", and then `rest`.
    JobLine line(LogLevel level, std::string_view rest) const;

    std::string id;
    std::optional<Bytes32> fingerprint;  ///< Identifies the request and its id. Empty if the request has no id.
    filecoin::ProofKind kind{};
    Priority priority{};
    uint64_t arrival = 0;
    bool kept = false;  ///< The job goes on even if nobody waits for it.
    bool came_during_drain = false;
    Phase phase = Phase::received;

    Origin origin;
    std::shared_ptr<const filecoin::Request> request;  ///< The check takes it, unless the settings keep requests.
    uint64_t kept_bytes = 0;                           ///< The part of `sizes.queued` that pays for keeping it.
    Prover::Sizes sizes;
    Reservation memory;                  ///< Pays for the request, and later for the input.
    std::unique_ptr<const Input> input;  ///< Set from `checked` on, as are the partitions.
    std::vector<Partition> partitions;
    std::shared_ptr<const groth16::VerifyingKey> verifying_key;  ///< Set once a partition has verified.
    bool is_aggregating = false;  ///< The job's last step has begun, if its input has an aggregation.
    std::string proof;  ///< The partitions' proofs once all have verified, and then their aggregate if one is wanted.

    bool has_been_held_up = false;  ///< A task of this job has lacked memory or its disk, and the log has said so.
    /// The devices on which the job waits for other processes to free memory, or for a disk, and since when. A
    /// successful pass of sums on a device ends the wait there.
    std::map<size_t, Time> held_up_since;

    Time began{};  ///< When the request's first byte arrived.
    Time submitted{};
    Time checked_at{};
    bool reached_device = false;
    Timings timings;
    std::vector<Activity> activities;  ///< In the order in which they started.
    std::vector<trace::Span> spans;
};

/// Returns the SHA-256 of the id and of every field of the request, or nothing if the id is empty.
std::optional<Bytes32> fingerprint(const Submission& submission);

}  // namespace cuzk::engine
