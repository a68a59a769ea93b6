// The engine without its threads: a state machine that takes calls, and hands out steps to whoever asks.
#pragma once

#include "engine/step.hpp"

namespace cuzk::engine {

/// One who runs steps, one after another.
struct Worker {
    enum class Role : uint8_t { checker, solver, verifier, loader, dropper, device };

    Role role;
    bool urgent = false;  ///< It serves urgent jobs alone. A device serves both sorts.
    size_t device = 0;
};

/// Not thread-safe. The calls that Engine also has mean the same here.
class Scheduler {
public:
    /// The prover must outlive it, and it must outlive its steps.
    Scheduler(Settings settings, uint64_t memory_budget, Prover& prover, Observer observer, Now now);

    /// Without `on_result`, the job is kept.
    Receipt submit(Submission submission, const std::optional<Bytes32>& fingerprint, std::optional<OnResult> on_result);
    std::optional<WaiterId> await(const std::string& job_id, std::optional<std::chrono::milliseconds> timeout,
                                  OnResult on_result);
    bool detach(WaiterId waiter);
    Cancellation cancel(const std::string& job_id);
    void preload(filecoin::CircuitId circuit, OnPreloaded on_done);
    Evicted evict(filecoin::CircuitId circuit);
    void announce_drain() { drain_announced_ = true; }
    void drain(std::function<void()> on_drained);
    void shutdown();
    /// Of the hardware, it has only names and ordinals.
    Status status() const;

    std::vector<Worker> workers() const;
    /// Null if the worker has nothing to do until some other call has been made.
    std::unique_ptr<Step> next(const Worker& worker);
    /// An urgent task to run during a pause of the worker's step, or null.
    std::unique_ptr<Step> next_cutting_in(const Worker& worker);
    void finish(std::unique_ptr<Step> step, const std::optional<Failure>& failure);

    /// Does what is due by the clock. To be called by `next_tick`.
    void tick();
    Time next_tick(Time last_tick) const;

    Outbox& outbox() { return state_.outbox; }

private:
    /// Why no more work is taken, if so.
    std::optional<std::string> refusal() const;
    /// Whether a job of this kind is taken in spite of that.
    bool admits_while_draining(filecoin::ProofKind kind) const;
    Job& admit(Submission submission, Priority priority, const std::optional<Bytes32>& fingerprint);
    /// Draws the consequences of any change.
    void settle();

    State state_;
    Time started_;
    bool drain_announced_ = false;
    bool draining_ = false;
    std::vector<std::function<void()>> on_drained_;
};

}  // namespace cuzk::engine
