// What a device does: a partition's quotient, the sums of one or more partitions, and trimming when idle.
#include <fmt/format.h>

#include "engine/job_step.hpp"
#include "engine/key_policy.hpp"

namespace cuzk::engine {
namespace {

/// By default so many jobs share a pass over a key that comes from disk, and over one that comes from host memory.
constexpr size_t jobs_for_a_pass_from_disk = 8;
constexpr size_t jobs_for_a_pass_from_memory = 4;

/// Computes the quotient of its one member, or the sums of all its members in one pass.
class DeviceTask final : public JobStep {
public:
    DeviceTask(State& state, size_t device, StoredKey& key, Activity::Kind kind, std::vector<Member> served)
        : JobStep(state, kind, std::move(served), device),
          device_(device),
          stored_(key.shared_from_this()),
          key_(*key.copies[device].key),
          is_quotient_(kind == Activity::Kind::quotient),
          pin_limit_(is_urgent(key.id.kind) ? 0 : state.budget.cache_room()),
          busy_before_(state.devices[device].busy) {
        for (const Member& member : members()) {
            member.partition().enter(is_quotient_ ? Partition::Phase::in_quotient : Partition::Phase::in_sums);
            member.partition().key = stored_;
            member.partition().device = device;
            drafts_.push_back(member.partition().draft.get());
        }
        reuse_ = foresee_reuse();
        Job& job = *jobs().front();
        if (!std::exchange(job.reached_device, true))
            job.timings.queue_wait = began() - job.submitted - job.timings.key_load;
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
        const bool has_more = jobs().front()->count(Partition::Phase::waiting, Partition::Phase::solved) != 0;
        return has_more ? groth16::Reuse::h : groth16::Reuse::nothing;
    }

    void conclude(const std::optional<Failure>& failure) override {
        keep_time();
        if (!failure && !state().devices[device_].retired) return advance();
        // Quotients are safe on the host, so a failed pass repeats only the sums.
        move_to(is_quotient_ ? Partition::Phase::solved : Partition::Phase::awaiting_sums);
        if (failure) recover(*failure);
    }

    void advance() {
        stored_->copies[device_].is_warm = true;
        move_to(is_quotient_ ? Partition::Phase::awaiting_sums : Partition::Phase::awaiting_verification);
        if (is_quotient_) return state().report_progress(*jobs().front());
        for (Job* job : jobs()) job->held_up_since.erase(device_);
    }

    void move_to(Partition::Phase phase) {
        for (const Member& member : members()) member.partition().enter(phase);
    }

    void run(const Pause& pause) override {
        const groth16::Task task{timeline(), pause, reuse_, pin_limit_};
        is_quotient_ ? key_.quotient(*drafts_.front(), task) : key_.sums(drafts_, task);
    }

    /// The stuck thread may still read and write the drafts, so the partitions start again from new witnesses.
    void disengage() override {
        keep_time();
        for (const Member& member : members()) {
            state().strand(member.partition().memory.bytes());
            stranded_drafts_.push_back(std::move(member.partition().draft));
        }
        move_to(Partition::Phase::waiting);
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
        if (!is_quotient_ && !stored_->is_open()) move_to(Partition::Phase::solved);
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
    uint64_t pin_limit_;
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

/// Whether a device other than this one can be expected to take a partition of the job.
bool has_other_device(const State& state, const Job& job, size_t device) {
    const StoredKey& key = *state.keys.find(job.input->circuit);
    for (size_t other = 0; other < state.devices.size(); ++other) {
        if (other != device && state.may_serve(other, key) && !job.held_up_since.contains(other)) return true;
    }
    return false;
}

/// Whether the device may take the partition's next task. Work that failed on a device is left to others, if any.
bool may_take(const State& state, const Job& job, const Partition& partition, size_t device) {
    const auto is_left_to_others = [&](std::optional<size_t> failed_on) {
        return failed_on == device && has_other_device(state, job, device);
    };
    if (partition.phase() == Partition::Phase::solved) return !is_left_to_others(partition.failed_on);
    if (partition.phase() != Partition::Phase::awaiting_sums) return false;
    if (partition.sums_may_move) return !is_left_to_others(partition.sums_failed_on);
    return partition.device == device;
}

/// A non-interactive seal of 126 partitions goes in passes of an ordinary seal's ten. So it holds no more witnesses,
/// and keeps a PoSt waiting no longer. Any other job is served in one pass.
size_t most_in_pass(const Job& job) {
    constexpr size_t longest_single_pass = 16;
    return job.partitions.size() > longest_single_pass ? 10 : SIZE_MAX;
}

/// The partitions that one pass over a key will serve on one device.
struct Batch {
    std::vector<Member> solved;
    std::vector<Member> awaiting_sums;
    bool has_solving = false;
    bool has_waiting = false;
    bool is_full = false;  ///< The pass must begin, although some job has partitions left.

    /// Returns whether the job has anything left for this device.
    bool add(const State& state, const JobPointer& job, size_t device) {
        const size_t awaiting_before = awaiting_sums.size();
        for (size_t index = 0; index < job->partitions.size(); ++index) {
            const Partition& partition = job->partitions[index];
            has_waiting |= partition.phase() == Partition::Phase::waiting;
            has_solving |= partition.phase() == Partition::Phase::solving;
            if (!may_take(state, *job, partition, device)) continue;
            (partition.phase() == Partition::Phase::solved ? solved : awaiting_sums).push_back({job, index});
        }
        is_full |= awaiting_sums.size() - awaiting_before >= most_in_pass(*job);
        return awaiting_sums.size() > awaiting_before ||
               job->count(Partition::Phase::waiting, Partition::Phase::solved) != 0;
    }
};

/// Gathers the partitions of the first job of `queue`, and of up to `size` - 1 later ones of its circuit and priority.
Batch batch_of(const State& state, std::span<const JobPointer> queue, size_t device, size_t size) {
    const Job& leader = *queue.front();
    Batch batch;
    if (!batch.add(state, queue.front(), device)) return batch;
    size_t jobs = 1;
    for (const JobPointer& job : queue.subspan(1)) {
        if (jobs >= size || job->priority != leader.priority) break;
        if (job->needs(leader.input->circuit) && batch.add(state, job, device)) ++jobs;
    }
    return batch;
}

/// Returns how many jobs may share a pass, from the first of `queue` on. A job's own partitions share the additions of
/// their sums over bits, but several jobs share only the streaming, and the first of them waits for the last.
size_t jobs_for_a_pass(const State& state, const groth16::Footprint& key, std::span<const JobPointer> queue) {
    const filecoin::ProofKind kind = queue.front()->kind;
    if (key.streamed_rest == 0 || is_urgent(kind)) return 1;
    if (state.settings.max_batch_size) return *state.settings.max_batch_size;
    if (key.streamed_h + key.streamed_rest > state.budget.cache_room()) return jobs_for_a_pass_from_disk;
    if (is_post(kind)) return 1;
    // The last job stays out, and keeps the card busy while the callers of the others send their next requests.
    const auto is_alike = [&](const JobPointer& job) { return job->needs(queue.front()->input->circuit); };
    return std::clamp<size_t>(static_cast<size_t>(std::ranges::count_if(queue.subspan(1), is_alike)), 1,
                              jobs_for_a_pass_from_memory);
}

/// Finishes partitions on a closing key first, so that the key can be dropped sooner.
std::unique_ptr<Step> sums_on_closing_key(State& state, size_t device, bool urgent) {
    for (StoredKey* key : state.keys.all()) {
        if (key->is_open() || !key->copies[device].key || is_urgent(key->id.kind) != urgent) continue;
        Batch begun;
        for (const JobPointer& job : state.jobs.queue()) {
            if (job->needs(key->id)) begun.add(state, job, device);
        }
        if (begun.awaiting_sums.empty()) continue;
        return std::make_unique<DeviceTask>(state, device, *key, Activity::Kind::sums, std::move(begun.awaiting_sums));
    }
    return nullptr;
}

}  // namespace

std::unique_ptr<Step> next_task(State& state, size_t device, bool urgent) {
    if (state.devices[device].retired) return nullptr;
    if (std::unique_ptr<Step> sums = sums_on_closing_key(state, device, urgent)) return sums;
    std::vector<const StoredKey*> filling;  // Keys whose batch waits for a witness.
    for (std::span queue = state.jobs.queue(); !queue.empty(); queue = queue.subspan(1)) {
        const Job& job = *queue.front();
        if (job.phase != Job::Phase::checked || is_urgent(job.kind) != urgent) continue;
        StoredKey* key = state.keys.find(job.input->circuit);
        if (key == nullptr || !key->copies[device].key || std::ranges::count(filling, key) != 0) continue;

        const StoredKey::Copy& copy = key->copies[device];
        if (!key->is_open() || state.now() < copy.paused_until) continue;
        Batch batch = batch_of(state, queue, device, jobs_for_a_pass(state, copy.key->footprint(), queue));
        if (!batch.solved.empty() && !batch.is_full)
            return std::make_unique<DeviceTask>(state, device, *key, Activity::Kind::quotient,
                                                std::vector{batch.solved.front()});
        if (batch.awaiting_sums.empty()) continue;
        if (!batch.is_full && (batch.has_solving || (batch.has_waiting && can_solve(state, urgent)))) {
            filling.push_back(key);
            continue;
        }
        return std::make_unique<DeviceTask>(state, device, *key, Activity::Kind::sums, std::move(batch.awaiting_sums));
    }
    return nullptr;
}

void settle_device_work(State& state) {
    for (const JobPointer& job : state.jobs.queue()) {
        for (Partition& partition : job->partitions) {
            if (partition.phase() != Partition::Phase::awaiting_sums) continue;
            partition.sums_may_move |= state.devices[partition.device].retired;
            if (partition.key->is_spoiled) partition.enter(Partition::Phase::solved);
        }
    }
}

std::unique_ptr<Step> next_trim(State& state, size_t device) {
    const Device& idle = state.devices[device];
    if (!idle.needs_trim() || (state.now() < *idle.trim_at && !state.is_shut_down)) return nullptr;
    return std::make_unique<Trim>(state, device);
}

}  // namespace cuzk::engine
