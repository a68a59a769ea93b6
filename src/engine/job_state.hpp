// A job while it is in the engine.
#pragma once

#include <map>

#include "engine/key_store.hpp"

namespace cuzk::engine {

class Partition {
public:
    /// In order. A step is running, outside the lock, in every other one.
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
    /// Goes to the next phase, or back to `solved` or `waiting`, and lets go of whatever that phase does not need.
    void enter(Phase next);

    std::unique_ptr<Draft> draft;  ///< From `solved` on. While a step is running, only that step may touch it.
    Reservation memory;            ///< For the draft.
    KeyLease key;                  ///< From `in_quotient` on,
    size_t device = 0;             ///< and the device that it is bound to.
    std::string proof;             ///< When done.
    /// The device whose fault has earned it its one second chance.
    std::optional<size_t> failed_on;

private:
    Phase phase_ = Phase::waiting;
};

/// Steps share it, so a cancelled job lives, and holds its memory, until the last of them has stopped.
struct Job {
    enum class Phase : uint8_t { received, checking, checked, finished };

    bool is_finished() const { return phase == Phase::finished; }
    /// Whether it is checked, unfinished, and for this circuit.
    bool needs(filecoin::CircuitId circuit) const { return phase == Phase::checked && input->circuit == circuit; }
    /// Urgent jobs first, then by priority, then by arrival.
    bool goes_before(const Job& other) const;
    /// How many partitions are in a phase from `first` to `last`.
    size_t count(Partition::Phase first, Partition::Phase last) const;
    size_t count(Partition::Phase only) const { return count(only, only); }
    bool is_running() const { return count(Partition::Phase::waiting) != partitions.size(); }
    /// Unless a step of it is running, adds the time since the last one to its spans.
    void stop_waiting(Time now);

    std::string id;
    std::optional<Bytes32> fingerprint;  ///< Of the request and its id, if it has an id.
    filecoin::ProofKind kind{};
    Priority priority{};
    uint64_t arrival = 0;
    bool kept = false;  ///< It goes on although nobody waits for it.
    bool came_during_drain = false;
    Phase phase = Phase::received;

    filecoin::Request request;  ///< Until it is checked.
    Prover::Sizes sizes;
    Reservation memory;                  ///< For the request, then for the input.
    std::unique_ptr<const Input> input;  ///< From `checked` on, like the partitions.
    std::vector<Partition> partitions;
    std::shared_ptr<const groth16::VerifyingKey> verifying_key;

    bool ran_out_of_memory = false;  ///< On a device. No key is loaded for a later job until this one ends.
    size_t replans = 0;              ///< How often its own key was reloaded for that reason.
    /// The devices on which it waits for others to free memory, and since when. A partition's sums there end the wait.
    std::map<size_t, Time> short_of_room_since;

    Time began{};  ///< With the request's first byte.
    Time submitted{};
    Time checked_at{};
    bool reached_device = false;
    Timings timings;
    std::vector<Activity> activities;  ///< By their start.
    std::vector<trace::Span> spans;
};

/// SHA-256 of the id and of every field of the request. Nothing if the id is empty.
std::optional<Bytes32> fingerprint(const Submission& submission);

}  // namespace cuzk::engine
