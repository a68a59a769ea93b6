// What the host does for a job: check its request, solve each partition's witness, verify each proof, and for a
// non-interactive seal aggregate the proofs.
#include <fmt/format.h>

#include "engine/key_policy.hpp"
#include "engine/task_choice.hpp"

namespace cuzk::engine {
namespace {

using Phase = Partition::Phase;

size_t first_in(const Job& job, Phase phase) {
    return std::ranges::find(job.partitions, phase, &Partition::phase) - job.partitions.begin();
}

class Check final : public JobStep {
public:
    Check(State& state, JobPointer job)
        : JobStep(state, Activity::Kind::checking, {{job, 0}}),
          job_(std::move(job)),
          memory_(state.budget.take(work_account(job_->kind), job_->sizes.checking)),
          request_(state.settings.keep_requests ? job_->request : std::move(job_->request)) {
        job_->phase = Job::Phase::checking;
    }

private:
    void conclude(const std::optional<Failure>& failure) override {
        if (job_->is_finished()) return;
        job_->timings.synthesis += elapsed();
        if (failure) return state().fail(*job_, failure->cause, failure->message, failure->bad_sectors);
        job_->phase = Job::Phase::checked;
        job_->checked_at = state().now();
        job_->memory.resize(input_->bytes + job_->kept_bytes);
        job_->partitions = std::vector<Partition>(input_->partitions);
        job_->input = std::move(input_);
        state().report_progress(*job_);
    }

    void run(const Pause& /*pause*/) override {
        input_ = state().prover.check(*std::exchange(request_, nullptr), timeline());
    }

    JobPointer job_;
    Reservation memory_;
    std::shared_ptr<const filecoin::Request> request_;
    std::unique_ptr<const Input> input_;
};

class Solve final : public JobStep {
public:
    Solve(State& state, JobPointer job)
        : JobStep(state, Activity::Kind::solving, {{job, first_in(*job, Phase::waiting)}}),
          job_(std::move(job)),
          index_(members().front().index),
          circuit_(state.keys.find(job_->input->circuit)->circuit) {
        partition().enter(Phase::solving);
        partition().memory = state.budget.take(work_account(job_->kind), circuit_->sizes().witness);
    }

private:
    void conclude(const std::optional<Failure>& failure) override {
        job_->timings.synthesis += elapsed();
        if (failure) return state().fail(*job_, failure->cause, failure->message);
        partition().enter(Phase::solved);
    }

    void run(const Pause& /*pause*/) override {
        const trace::Scope span(timeline(), "witness", fmt::format("partition={}", index_));
        partition().draft = circuit_->solve(*job_->input, index_);
    }

    Partition& partition() { return job_->partitions[index_]; }

    JobPointer job_;
    size_t index_;
    std::shared_ptr<const Circuit> circuit_;
};

class Verify final : public JobStep {
public:
    Verify(State& state, JobPointer job)
        : JobStep(state, Activity::Kind::verification, {{job, first_in(*job, Phase::awaiting_verification)}}),
          job_(std::move(job)),
          index_(members().front().index),
          key_(*partition().key->copies[partition().device].key) {
        partition().enter(Phase::verifying);
    }

private:
    void conclude(const std::optional<Failure>& failure) override {
        if (failure && failure->is_damaged_key()) {
            note_key_fault(state(), *partition().key, failure->message);
            return partition().enter(Phase::waiting);
        }
        if (failure) return state().fail(*job_, failure->cause, failure->message);
        if (!proof_) return reject();
        if (job_->is_finished()) return;
        if (has_key_changed()) {
            return state().fail(*job_, Cause::key,
                                fmt::format("the key of {} was replaced during the job", job_->input->circuit.name()));
        }
        if (!partition().key->is_spoiled) state().key_faults.erase(job_->input->circuit);
        job_->verifying_key = key_.verifying_key();
        partition().proof = std::move(*proof_);
        partition().enter(Phase::done);
        if (job_->count(Phase::done) != job_->partitions.size()) return;
        for (const Partition& each : job_->partitions) job_->proof += each.proof;
        if (!job_->input->aggregation) state().jobs.finish(*job_, {Outcome::completed}, state().now());
    }

    /// Whether the job's earlier partitions were proved under another key. Reopening takes up a file that was replaced.
    bool has_key_changed() const {
        const std::shared_ptr<const groth16::VerifyingKey> own = key_.verifying_key();
        return job_->verifying_key && job_->verifying_key != own && job_->verifying_key->encode() != own->encode();
    }

    bool has_result() const override { return proof_.has_value(); }

    void run(const Pause& /*pause*/) override {
        const std::unique_ptr<Draft> draft = std::move(partition().draft);  // So that it is freed outside the lock.
        proof_ = key_.conclude(*job_->input, index_, *draft, timeline());
    }

    /// The request passed its check, so the fault is in the device, the key or the witness. All are tried afresh.
    void reject() {
        Device& device = state().devices[partition().device];
        ++device.bad_proofs;
        const std::string what = fmt::format("the proof of partition {} from {} did not verify", index_, device.name());
        state().reopen(*partition().key, "it gave a bad proof");
        if (std::exchange(partition().failed_on, partition().device)) {
            return state().fail(*job_, Cause::bad_proof,
                                what + " on a second attempt; the key file or the hardware may be damaged");
        }
        state().outbox.log(job_->line(LogLevel::warning, fmt::format(": {}; trying again", what)));
        partition().enter(Phase::waiting);
    }

    Partition& partition() { return job_->partitions[index_]; }

    JobPointer job_;
    size_t index_;
    const OpenKey& key_;
    std::optional<std::string> proof_;
};

/// In the job's activities, this counts as a further verification of its last partition.
class Aggregate final : public JobStep {
public:
    Aggregate(State& state, JobPointer job)
        : JobStep(state, Activity::Kind::verification, {{job, job->partitions.size() - 1}}), job_(std::move(job)) {
        job_->is_aggregating = true;
    }

private:
    void conclude(const std::optional<Failure>& failure) override {
        if (failure) return state().fail(*job_, failure->cause, failure->message);
        job_->proof = std::move(aggregate_);
        state().jobs.finish(*job_, {Outcome::completed}, state().now());
    }

    void run(const Pause& /*pause*/) override {
        const trace::Scope span(timeline(), "aggregate");
        aggregate_ = job_->input->aggregation(*job_->verifying_key, job_->proof);
    }

    JobPointer job_;
    std::string aggregate_;
};

/// The job's key, if it is open or being opened. Only then are witnesses worth their memory.
const StoredKey* key_in_sight(const State& state, const Job& job) {
    const StoredKey* key = job.phase == Job::Phase::checked ? state.keys.find(job.input->circuit) : nullptr;
    return key != nullptr && (key->is_open() || key->phase() == StoredKey::Phase::opening) ? key : nullptr;
}

/// Keeps a witness ready for each device and one more, for each circuit. Those of later jobs do not count against
/// an earlier one, so a job that overtakes does not wait for them to be used. Early sums need further ones.
JobPointer job_to_solve(const State& state, bool urgent) {
    std::map<filecoin::CircuitId, size_t> ready;
    std::vector<Account> full;  // The memory that returns to these is for the first job that asked.
    for (const JobPointer& job : state.jobs.queue()) {
        const StoredKey* key = key_in_sight(state, *job);
        const Account account = work_account(job->kind);
        if (key == nullptr || is_urgent(job->kind) != urgent || std::ranges::count(full, account) != 0) continue;
        // A device has one partition in its quotient. Any further ones are in early sums, and will be ready again.
        const size_t in_quotients = std::min(job->count(Phase::in_quotient), state.devices.size());
        ready[key->id] += job->count(Phase::solving, Phase::in_quotient) - in_quotients;
        if (job->count(Phase::waiting) == 0) continue;
        if (ready[key->id] > state.devices.size() && !is_solved_ahead(state, *job)) continue;
        if (state.budget.fits(account, key->circuit->sizes().witness)) return job;
        full.push_back(account);
    }
    return nullptr;
}

/// Frees the witnesses that were solved ahead for jobs which may no longer keep them, but for the usual few.
void free_surplus_witnesses(const State& state) {
    std::map<filecoin::CircuitId, size_t> ready;
    for (const JobPointer& job : state.jobs.queue()) {
        if (is_post(job->kind) || job->count(Phase::solved) == 0 || may_keep_witnesses_ahead(state, *job)) continue;
        for (Partition& partition : job->partitions) {
            if (partition.phase() == Phase::solved && ++ready[job->input->circuit] > state.devices.size() + 1)
                partition.enter(Phase::waiting);
        }
    }
}

/// Why the job's next step on the host cannot have its memory by waiting, if so.
std::optional<std::string> lack_of_memory(const State& state, const Job& job) {
    const Account account = work_account(job.kind);
    if (state.budget.used(account) != 0 || state.budget.is_work_over_share()) return std::nullopt;
    if (job.phase == Job::Phase::received && !state.budget.fits(account, job.sizes.checking))
        return "decoding the request " + state.budget.complaint(account, job.sizes.checking);
    const StoredKey* key = key_in_sight(state, job);
    if (key != nullptr && !state.budget.fits(account, key->circuit->sizes().witness))
        return "a witness " + state.budget.complaint(account, key->circuit->sizes().witness);
    return std::nullopt;
}

}  // namespace

std::unique_ptr<Step> next_check(State& state, bool urgent) {
    std::vector<Account> full;
    for (const JobPointer& job : state.jobs.queue()) {
        const Account account = work_account(job->kind);
        if (job->phase != Job::Phase::received || is_urgent(job->kind) != urgent) continue;
        if (std::ranges::count(full, account) != 0 || (state.is_sealing_held && !is_post(job->kind))) continue;
        if (state.budget.fits(account, job->sizes.checking)) return std::make_unique<Check>(state, job);
        full.push_back(account);
    }
    return nullptr;
}

bool can_solve(const State& state, bool urgent) { return job_to_solve(state, urgent) != nullptr; }

std::unique_ptr<Step> next_solve(State& state, bool urgent) {
    JobPointer job = job_to_solve(state, urgent);
    return job ? std::make_unique<Solve>(state, std::move(job)) : nullptr;
}

std::unique_ptr<Step> next_verification(State& state, bool urgent) {
    for (const JobPointer& job : state.jobs.queue()) {
        if (is_urgent(job->kind) != urgent) continue;
        if (job->count(Phase::awaiting_verification) != 0) return std::make_unique<Verify>(state, job);
        // A job that has its proofs is still in the queue only if they are to be aggregated.
        if (!job->proof.empty() && !job->is_aggregating) return std::make_unique<Aggregate>(state, job);
    }
    return nullptr;
}

void settle_host_work(State& state) {
    free_surplus_witnesses(state);
    for (const JobPointer& job : state.jobs.queue()) {
        if (key_in_sight(state, *job) != nullptr) continue;
        for (Partition& partition : job->partitions) {
            if (partition.phase() == Phase::solved) partition.enter(Phase::waiting);
        }
    }
    for (const JobPointer& job : std::vector(state.jobs.queue())) {
        if (auto error = lack_of_memory(state, *job)) state.fail(*job, Cause::host_memory, std::move(*error));
    }
}

}  // namespace cuzk::engine
