// The scheduler hands out work in steps. Each is made under the lock, run outside it, and finished under it again.
#pragma once

#include "engine/state.hpp"

namespace cuzk::engine {

/// Thrown from a pause to stop a step that is no longer wanted.
struct Abandoned : std::exception {};

/// Why a step gave no result.
struct Failure {
    /// Whether a key's file could not be read, or is not as it should be.
    bool is_damaged_key() const { return cause == Cause::key && !disk_is_stalled; }

    Cause cause = Cause::internal;
    std::string message{};
    bool abandoned = false;        ///< The step was stopped on purpose, so `cause` means nothing.
    bool card_is_lost = false;     ///< The card fault is one after which this process cannot use the card.
    bool disk_is_stalled = false;  ///< The key's file gives no bytes for now.
    std::vector<uint64_t> bad_sectors{};
};

/// One piece of work for one thread. Only `attempt` and `run` are called outside the engine's lock.
class Step {
public:
    using Pause = std::function<void()>;

    /// The device that a step calls, and what the step does there.
    struct DeviceUse {
        size_t device;
        const char* doing;  ///< Completes "it made no progress while ...".
    };

    explicit Step(State& state) : state_(state), began_(state.now()) {}
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    virtual ~Step() = default;

    /// Does the work, and turns an exception into a failure. Long work calls `pause` between its slices.
    std::optional<Failure> attempt(const Pause& pause);
    /// Called during a pause. Returns whether the work is still wanted; if not, the pause throws Abandoned.
    virtual bool carry_on() { return true; }
    /// Applies what `attempt` returned to the state.
    virtual void finish(const std::optional<Failure>& failure) = 0;

    /// Nothing for a step that works on the host alone, which is never written off.
    virtual std::optional<DeviceUse> device_use() const { return std::nullopt; }
    /// Whether urgent work may use the step's device during its pauses.
    virtual bool yields_to_urgent_work() const { return false; }
    /// Whether the step is in a stage on the host that has no pauses, so that its silence says nothing of the card.
    virtual bool may_be_silent() const { return false; }
    /// Takes the place of `finish` when the step's card has hung. `attempt` may still be running, and may never return.
    void write_off() {
        is_written_off_ = true;
        disengage();
    }
    bool is_written_off() const { return is_written_off_; }

protected:
    /// Does the work. It must touch nothing in the state that another thread, or `disengage`, could change.
    virtual void run(const Pause& pause) = 0;
    /// Lets the engine go on without this step: gives up every job and lease, and takes ownership of all that `run`
    /// may still touch.
    virtual void disengage() {}

    State& state() const { return state_; }
    Time began() const { return began_; }
    trace::Seconds elapsed() const { return state_.now() - began_; }

private:
    State& state_;
    Time began_;
    bool is_written_off_ = false;
};

// Each of these returns the next step of its sort, or null if there is nothing to do now. `urgent` chooses between
// urgent jobs and all others.

std::unique_ptr<Step> next_check(State& state, bool urgent);
std::unique_ptr<Step> next_solve(State& state, bool urgent);
std::unique_ptr<Step> next_verification(State& state, bool urgent);
/// Returns a quotient or a pass of sums. A device runs one task at a time, except that an urgent task may run during
/// a pause of another.
std::unique_ptr<Step> next_task(State& state, size_t device, bool urgent);
std::unique_ptr<Step> next_trim(State& state, size_t device);
std::unique_ptr<Step> next_warming(State& state, size_t device, bool urgent);
/// Returns a step that compiles or opens a key, or retries a standing order. Only one such step may run at a time for
/// each kind.
std::unique_ptr<Step> next_key_step(State& state, filecoin::ProofKind kind);
/// Returns a step that frees one copy of a closed key, or what is left of the key after its last copy.
std::unique_ptr<Step> next_drop(State& state);

/// Whether `next_solve` would give a step.
bool can_solve(const State& state, bool urgent);
/// Lets other devices take over the sums that wait for a retired device. A partition whose key is spoiled goes back to
/// before its quotient.
void settle_device_work(State& state);
/// Frees the witnesses that will not be needed soon, and fails jobs whose next step can never have its memory.
void settle_host_work(State& state);

}  // namespace cuzk::engine
