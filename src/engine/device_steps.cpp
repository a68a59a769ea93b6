// What a device does: a partition's quotient, the sums of one or more partitions, and trimming when idle.
#include <fmt/format.h>

#include "engine/key_policy.hpp"
#include "engine/task_choice.hpp"

namespace cuzk::engine {
namespace {

using Phase = Partition::Phase;

/// Computes the quotient of its one member, or the sums of all its members over one leg of a pass.
class DeviceTask final : public JobStep {
public:
    DeviceTask(State& state, size_t device, const TaskChoice& choice)
        : JobStep(state, choice.kind, choice.members, device),
          device_(device),
          stored_(choice.key->shared_from_this()),
          key_(*stored_->copies[device].key),
          is_quotient_(choice.kind == Activity::Kind::quotient),
          leg_(choice.leg),
          read_ahead_from_(choice.read_ahead_from),
          pin_limit_(is_urgent(stored_->id.kind) ? 0 : state.budget.cache_room()),
          cache_bytes_(page_cache_for(state, key_.footprint())),
          busy_before_(state.devices[device].busy) {
        for (const Member& member : members()) {
            member.partition().enter(member.partition().phase() == Phase::solved ? Phase::in_quotient : Phase::in_sums);
            member.partition().key = stored_;
            member.partition().device = device;
            drafts_.push_back(member.partition().draft.get());
        }
        reuse_ = foresee_reuse();
        for (Job* job : jobs()) {
            if (!std::exchange(job->reached_device, true))
                job->timings.queue_wait = began() - job->submitted - job->timings.key_load;
        }
        const Job& job = *jobs().front();
        state.devices[device].running.push_back({job.id, job.kind, members().front().index, began()});
    }

    bool carry_on() override {
        return !state().devices[device_].retired && !std::ranges::all_of(jobs(), &Job::is_finished);
    }

    std::optional<DeviceUse> device_use() const override { return DeviceUse{device_, "proving"}; }
    bool yields_to_urgent_work() const override { return !is_urgent(stored_->id.kind); }

private:
    groth16::Reuse foresee_reuse() const {
        const auto comes_later = [&](const JobPointer& job) {
            return job->kind == stored_->id.kind && std::ranges::count(jobs(), job.get()) == 0;
        };
        if (state().is_kept_ready(stored_->id) || std::ranges::any_of(state().jobs.queue(), comes_later))
            return groth16::Reuse::everything;
        const bool has_more = !leg_.is_last() || jobs().front()->count(Phase::waiting, Phase::solved) != 0;
        return has_more ? groth16::Reuse::h : groth16::Reuse::nothing;
    }

    void conclude(const std::optional<Failure>& failure) override {
        keep_time();
        // A retired device's result is dropped. If it was a leg, no other device is left to add that leg again.
        if (!failure && !state().devices[device_].retired) return advance();
        put_back();  // Quotients and earlier legs are safe on the host, so only the task that failed is repeated.
        if (failure) recover(*failure);
    }

    void advance() {
        stored_->copies[device_].is_warm = true;
        if (is_quotient_) {
            move_to(Phase::awaiting_sums);
            return state().report_progress(*jobs().front());
        }
        for (Job* job : jobs()) job->held_up_since.erase(device_);
        if (leg_.is_last()) return move_to(Phase::awaiting_verification);
        for (const Member& member : members()) {
            member.partition().sections_summed = leg_.end;
            member.partition().sums_failed_on.reset();
        }
        put_back();
    }

    void move_to(Phase phase) {
        for (const Member& member : members()) member.partition().enter(phase);
    }

    /// Returns each member to the phase that it had before this task.
    void put_back() {
        for (const Member& member : members())
            member.partition().enter(member.partition().phase() == Phase::in_sums ? Phase::awaiting_sums
                                                                                  : Phase::solved);
    }

    void run(const Pause& pause) override {
        const groth16::Task task{.timeline = timeline(),
                                 .pause = pause,
                                 .reuse = reuse_,
                                 .pin_limit = pin_limit_,
                                 .leg = leg_,
                                 .cache_bytes = cache_bytes_,
                                 .read_ahead_from = read_ahead_from_};
        is_quotient_ ? key_.quotient(*drafts_.front(), task) : key_.sums(drafts_, task);
    }

    /// The stuck thread may still read and write the drafts, so the partitions start again from new witnesses.
    void disengage() override {
        keep_time();
        for (const Member& member : members()) {
            state().strand(member.partition().memory.bytes());
            stranded_drafts_.push_back(std::move(member.partition().draft));
        }
        move_to(Phase::waiting);
        leave_jobs();
        stored_.reset();
    }

    void keep_time() {
        Device& device = state().devices[device_];
        const trace::Seconds own = elapsed() - (device.busy - busy_before_);  // Less the urgent tasks that cut in.
        device.busy += own;
        device.running.pop_back();
        for (Job* job : jobs()) job->timings.device += own;
        for (const Member& member : members()) member.job->timings.device_share += own / members().size();
        if (Job* paused = device.running.empty() ? nullptr : state().jobs.find(device.running.back().job_id))
            paused->spans.push_back({"yield", {}, {}, began(), state().now(), trace::Rank::interruption});
        stored_->last_used = state().now();
        if (is_urgent(stored_->id.kind)) return;
        device.trim_at = state().now() + state().settings.trim_idle;
        // An urgent key that lacked memory can have this task's now.
        for (StoredKey* key : state().keys.all()) {
            if (is_urgent(key->id.kind)) key->copies[device_].paused_until = {};
        }
    }

    void recover(const Failure& failure) {
        const std::string error = fmt::format("{}: {}", state().devices[device_].name(), failure.message);
        if (failure.abandoned) return;
        if (failure.card_is_lost) return state().retire(device_, failure.message);
        if (failure.cause == Cause::card_fault) return retry_once(error);
        if (failure.is_damaged_key()) return note_key_fault(state(), *stored_, failure.message);
        if (failure.disk_is_stalled) return hold_up(Cause::key, failure.message);
        if (failure.cause == Cause::card_memory || failure.cause == Cause::host_memory)
            return hold_up(failure.cause, error);
        for (Job* job : jobs()) state().fail(*job, failure.cause, error);
    }

    void retry_once(const std::string& error) {
        state().outbox.log(LogLevel::warning, error);
        const auto failed_on = is_quotient_ ? &Partition::failed_on : &Partition::sums_failed_on;
        for (const Member& member : members()) {
            if (std::exchange(member.partition().*failed_on, device_))
                state().fail(*member.job, Cause::card_fault, error);
        }
    }

    /// Leaves the device to other keys for a moment, since this one must wait for memory or for its disk.
    void hold_up(Cause cause, const std::string& error) {
        stored_->copies[device_].paused_until = state().now() + retry_interval;
        // A closing key cannot go while partitions wait on it.
        for (const Member& member : members()) {
            if (!stored_->is_open() && member.partition().phase() == Phase::awaiting_sums)
                member.partition().enter(Phase::solved);
        }
        for (Job* job : jobs()) {
            if (job->is_finished()) continue;
            if (!std::exchange(job->has_been_held_up, true))
                state().outbox.log(job->line(LogLevel::warning, " is held up: " + error));
            job->held_up_since.emplace(device_, state().now());
            if (has_waited_everywhere(*job)) state().fail(*job, cause, error);
        }
    }

    /// Whether the job has been held up for as long as it may, on every device that could serve it.
    bool has_waited_everywhere(const Job& job) const {
        // The other process of a handover gives the card's memory back when its jobs have ended.
        if (!is_urgent(job.kind) && state().budget.used(Account::peer) != 0) return false;
        for (size_t device = 0; device < state().devices.size(); ++device) {
            if (!state().may_serve(device, *stored_)) continue;
            const auto since = job.held_up_since.find(device);
            if (since == job.held_up_since.end() || state().now() < since->second + patience(state(), stored_->id))
                return false;
        }
        return true;
    }

    size_t device_;
    KeyLease stored_;
    OpenKey& key_;  // A copy on a hung card is never freed, so this outlives the lease.
    bool is_quotient_;
    groth16::Leg leg_;
    std::optional<unsigned> read_ahead_from_;
    uint64_t pin_limit_;
    uint64_t cache_bytes_;
    groth16::Reuse reuse_{};
    trace::Seconds busy_before_;
    std::vector<Draft*> drafts_;
    std::vector<std::unique_ptr<Draft>> stranded_drafts_;
};

class Trim final : public Step {
public:
    Trim(State& state, size_t device) : Step(state), device_(device) { state.devices[device].trim_at.reset(); }

    void finish(const std::optional<Failure>& failure) override {
        if (!failure) return;
        if (failure->card_is_lost) return state().retire(device_, failure->message);
        state().outbox.log(LogLevel::warning, fmt::format("{} keeps its working memory: {}",
                                                          state().devices[device_].name(), failure->message));
    }

    std::optional<DeviceUse> device_use() const override { return DeviceUse{device_, "freeing its working memory"}; }
    bool yields_to_urgent_work() const override { return true; }

private:
    void run(const Pause& pause) override { state().prover.trim(device_, pause); }

    size_t device_;
};

}  // namespace

std::unique_ptr<Step> next_task(State& state, size_t device, bool urgent) {
    const std::optional<TaskChoice> choice = choose_task(state, device, urgent);
    return choice ? std::make_unique<DeviceTask>(state, device, *choice) : nullptr;
}

void settle_device_work(State& state) {
    for (const JobPointer& job : state.jobs.queue()) {
        for (Partition& partition : job->partitions) {
            if (partition.phase() != Phase::awaiting_sums) continue;
            partition.sums_may_move |= state.devices[partition.device].retired;
            if (partition.key->is_spoiled) partition.enter(Phase::solved);
        }
    }
}

std::unique_ptr<Step> next_trim(State& state, size_t device) {
    const Device& idle = state.devices[device];
    if (!idle.needs_trim() || (state.now() < *idle.trim_at && !state.is_shut_down)) return nullptr;
    return std::make_unique<Trim>(state, device);
}

}  // namespace cuzk::engine
