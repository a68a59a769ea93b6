#include "engine/scheduler.hpp"

#include <fmt/format.h>

#include "engine/admission.hpp"
#include "engine/key_policy.hpp"
#include "engine/report.hpp"

namespace cuzk::engine {
namespace {

/// How late anything but the timeout of a wait may be.
constexpr std::chrono::milliseconds tick_interval{250};
/// A longer timeout is none, which keeps deadlines within the clock's range.
constexpr std::chrono::years longest_timeout{10};
/// A drain admits no more urgent jobs once no other job has ended for this long.
constexpr std::chrono::minutes longest_standstill{10};

}  // namespace

Scheduler::Scheduler(Settings settings, uint64_t memory_budget, Prover& prover, Observer observer, Now now)
    : state_(std::move(settings), memory_budget, prover, std::move(observer), std::move(now)), started_(state_.now()) {
    for (const filecoin::SectorSize size : filecoin::all_sizes) {
        const filecoin::CircuitId id{filecoin::ProofKind::winning_post, size};
        const bool is_named = std::ranges::count(state_.settings.preload, id) != 0;
        if (is_named || state_.settings.preload_winning)
            state_.standing_orders[id] = {.needs_file = !is_named, .next_try = started_ + standing_order_interval};
        if (state_.settings.preload_winning && !state_.obstacle(id) && prover.has_key_file(id)) preload(id, {});
    }
    for (const filecoin::CircuitId id : state_.settings.preload) preload(id, {});
}

Receipt Scheduler::submit(Submission submission, const std::optional<Bytes32>& fingerprint,
                          std::optional<OnResult> on_result) {
    if (const auto reason = refusal(); reason && !admits_while_draining(submission.request.kind))
        throw Unavailable(*reason);
    const Priority priority = submission.priority.value_or(usual_priority(submission.request.kind));
    Job* same = fingerprint ? state_.jobs.find(*fingerprint) : nullptr;
    if (same != nullptr) state_.jobs.raise_priority(*same, priority);
    const bool may_park = on_result && state_.settings.park_when_full;
    Job& job = same != nullptr ? *same : add_job(std::move(submission), priority, fingerprint, may_park);

    Receipt receipt{.job_id = job.id, .queue_position = state_.jobs.position(job)};
    if (on_result) {
        receipt.waiter = *state_.jobs.wait(job.id, {.on_result = std::move(*on_result), .owns_job = true});
    } else {
        job.kept = true;
    }
    settle();
    return receipt;
}

Job& Scheduler::add_job(Submission submission, Priority priority, const std::optional<Bytes32>& fingerprint,
                        bool may_park) {
    const auto job = std::make_shared<Job>();
    job->fingerprint = fingerprint;
    job->kind = submission.request.kind;
    job->priority = priority;
    job->came_during_drain = draining_;
    job->origin = {std::move(submission.caller), submission.request.miner_id, submission.request.sector_number};
    job->request = std::make_shared<const filecoin::Request>(std::move(submission.request));
    job->sizes = state_.prover.sizes(*job->request);
    if (state_.settings.keep_requests) job->kept_bytes = job->sizes.queued;
    job->sizes.queued += job->kept_bytes;
    admit(state_, *job, may_park);
    job->submitted = state_.now();
    job->spans = std::move(submission.spans);
    job->began = job->spans.empty() ? job->submitted : job->spans.front().start;
    state_.jobs.add(job, submission.request_id);
    const char* parking = job->is_parked() ? ", and parked until there is room" : "";
    state_.outbox.log(job->line(LogLevel::info, fmt::format(" ({}) is queued{}", name(job->kind), parking)));
    return *job;
}

std::optional<WaiterId> Scheduler::await(const std::string& job_id, std::optional<std::chrono::milliseconds> timeout,
                                         OnResult on_result) {
    JobTable::Wait wait{.on_result = std::move(on_result)};
    if (timeout && *timeout < longest_timeout) wait.deadline = state_.now() + *timeout;
    return state_.jobs.wait(job_id, std::move(wait));
}

bool Scheduler::detach(WaiterId waiter) {
    const size_t jobs = state_.jobs.queue().size();
    const bool detached = state_.jobs.detach(waiter, state_.now());
    if (state_.jobs.queue().size() != jobs) settle();
    return detached;
}

Cancellation Scheduler::cancel(const std::string& job_id) {
    Job* job = state_.jobs.find(job_id);
    if (job == nullptr)
        return state_.jobs.stored_result(job_id) != nullptr ? Cancellation::already_finished : Cancellation::not_found;
    const bool was_running = job->is_running();
    state_.jobs.finish(*job, {Outcome::cancelled, "a caller asked for that"}, state_.now());
    settle();
    return was_running ? Cancellation::was_running : Cancellation::was_queued;
}

void Scheduler::preload(filecoin::CircuitId circuit, OnPreloaded on_done) {
    if (const auto reason = refusal()) return state_.outbox.post(std::move(on_done), Preloaded{.error = *reason});
    StoredKey* key = state_.keys.find(circuit);
    if (is_warm(state_, key)) {
        key->last_used = state_.now();
        return state_.outbox.post(std::move(on_done), Preloaded{.already_loaded = true});
    }
    state_.preloads.push_back({circuit, std::move(on_done), state_.now()});
    settle();
}

Evicted Scheduler::evict(filecoin::CircuitId circuit) {
    StoredKey* key = state_.keys.find(circuit);
    const bool is_open = key != nullptr && key->is_open();
    if (key != nullptr && !key->is_leaving() && (key->is_leased() || state_.is_wanted(*key)))
        return {.was_loaded = is_open, .in_use = true};
    if (StandingOrder* order = state_.standing_order(circuit)) order->suspended = true;
    if (!is_open) return {};
    const groth16::Footprint held = key->footprint();
    const Evicted evicted{.was_loaded = true, .freed_bytes = key->memory.bytes() + held.pinned_bytes + held.card_bytes};
    state_.close(*key, "a caller or a reload asked for that");
    settle();
    return evicted;
}

void Scheduler::drain(std::function<void()> on_drained) {
    if (!std::exchange(draining_, true)) drain_began_ = state_.now();
    drains_.push_back({std::move(on_drained), state_.jobs.arrivals()});
    settle();
}

void Scheduler::shutdown() {
    draining_ = true;
    state_.is_shut_down = true;
    state_.standing_orders.clear();
    state_.end_everything({Outcome::cancelled, "the engine is shutting down"});
    for (StoredKey* key : state_.keys.all()) {
        if (!key->is_leaving()) key->enter(StoredKey::Phase::closing);
    }
    settle();
}

Status Scheduler::status() const {
    Status status = report(state_);
    status.uptime = state_.now() - started_;
    status.serving = !drain_announced_ && !refusal();
    status.solvers = std::ranges::count(workers(), Worker::Role::solver, &Worker::role);
    return status;
}

std::vector<Worker> Scheduler::workers() const {
    using enum Worker::Role;
    std::vector<Worker> all{{dropper}};
    for (const Worker::Role role : {checker, solver, verifier}) all.insert(all.end(), {{role}, {role, true}});
    for (const filecoin::ProofKind kind : filecoin::all_kinds) all.push_back({.role = loader, .kind = kind});
    for (size_t index = 0; index < state_.devices.size(); ++index) {
        all.push_back({.role = device, .device = index});
        if (index > 0) all.push_back({solver});
    }
    return all;
}

std::unique_ptr<Step> Scheduler::next(const Worker& worker) { return hand_out(choose_step(worker), worker); }

std::unique_ptr<Step> Scheduler::choose_step(const Worker& worker) {
    switch (worker.role) {
        case Worker::Role::checker: return next_check(state_, worker.urgent);
        case Worker::Role::solver: return next_solve(state_, worker.urgent);
        case Worker::Role::verifier: return next_verification(state_, worker.urgent);
        case Worker::Role::loader: return next_key_step(state_, worker.kind);
        case Worker::Role::dropper: return next_drop(state_);
        case Worker::Role::device: break;
    }
    for (const bool urgent : {true, false}) {
        if (auto step = next_device_step(worker.device, urgent)) return step;
    }
    return next_trim(state_, worker.device);
}

std::unique_ptr<Step> Scheduler::next_device_step(size_t device, bool urgent) {
    std::unique_ptr<Step> task = next_task(state_, device, urgent);
    return task ? std::move(task) : next_warming(state_, device, urgent);
}

std::unique_ptr<Step> Scheduler::next_cutting_in(const Worker& worker, const Step& paused) {
    if (paused.is_written_off() || !paused.yields_to_urgent_work()) return nullptr;
    return hand_out(next_device_step(worker.device, true), worker);
}

std::unique_ptr<Step> Scheduler::hand_out(std::unique_ptr<Step> step, const Worker& worker) {
    if (!step) return nullptr;
    ++running_steps_;
    if (const auto use = step->device_use(); use && state_.devices[use->device].is_card())
        watchdog_.watch(*step, use->device, worker.role == Worker::Role::device);
    return step;
}

bool Scheduler::carry_on(Step& step) {
    watchdog_.hear_from(step);
    return !step.is_written_off() && step.carry_on();
}

void Scheduler::finish(std::unique_ptr<Step> step, const std::optional<Failure>& failure) {
    if (step->is_written_off()) return late_steps_.push_back(std::move(step));
    watchdog_.hear_from(*step);
    watchdog_.forget(*step);
    --running_steps_;
    if (failure && failure->cause == Cause::key) ++state_.failed_key_reads;
    step->finish(failure);
    step.reset();
    settle();
}

void Scheduler::tick() {
    state_.jobs.time_out_waits(state_.now());
    retire_hung_cards();
    settle();
    state_.outbox.post(state_.outbox.observer().heartbeat);
}

void Scheduler::retire_hung_cards() {
    const std::optional<std::chrono::milliseconds> limit = state_.settings.hang_timeout;
    if (!limit) return;
    watchdog_.look(state_.now());
    while (const Step* silent = watchdog_.silent_step(*limit)) {
        const auto [card, doing] = *silent->device_use();
        for (Step* step : watchdog_.release(card)) {
            step->write_off();
            --running_steps_;
        }
        state_.retire_hung(
            card, fmt::format("it made no progress for {:g} s while {}", trace::Seconds(*limit).count(), doing));
    }
}

bool Scheduler::has_wound_down() const {
    return running_steps_ == 0 && state_.keys.all().empty() &&
           std::ranges::none_of(state_.devices, &Device::needs_trim);
}

bool Scheduler::has_hung_card() const { return std::ranges::any_of(state_.devices, &Device::hung); }

Time Scheduler::next_tick(Time last_tick) const {
    return std::min(state_.jobs.next_deadline().value_or(Time::max()), last_tick + tick_interval);
}

std::optional<std::string> Scheduler::refusal() const {
    if (!state_.has_device()) return "no device is left: all have been retired after errors";
    if (draining_) return "the engine is shutting down";
    return std::nullopt;
}

bool Scheduler::admits_while_draining(filecoin::ProofKind kind) const {
    if (state_.is_shut_down || !state_.has_device()) return false;
    if (is_urgent(kind))
        return state_.now() < std::max(drain_began_, state_.jobs.last_ordinary_end()) + longest_standstill;
    return is_post(kind) && !std::ranges::all_of(state_.jobs.queue(), &Job::came_during_drain);
}

void Scheduler::settle() {
    // Failing a job or closing a key can make the next one's case, so go on until nothing changes.
    for (size_t before = SIZE_MAX; before != state_.jobs.queue().size() + state_.preloads.size();) {
        before = state_.jobs.queue().size() + state_.preloads.size();
        settle_admission(state_);
        state_.fail_unprovable();
        settle_keys(state_);
        settle_device_work(state_);
        settle_host_work(state_);
    }
    answer_drains();
}

void Scheduler::answer_drains() {
    const auto is_done = [&](const Drain& drain) {
        return std::ranges::all_of(state_.jobs.queue(), [&](const JobPointer& job) {
            return is_urgent(job->kind) && job->arrival > drain.last_arrival;
        });
    };
    for (Drain& drain : drains_) {
        if (is_done(drain)) state_.outbox.post(std::move(drain.on_drained));
    }
    std::erase_if(drains_, is_done);
}

}  // namespace cuzk::engine
