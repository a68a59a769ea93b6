#include "engine/engine.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <thread>

#include "base/error.hpp"
#include "engine/host_memory.hpp"
#include "engine/scheduler.hpp"

namespace cuzk::engine {
namespace {

std::string thread_name(const Worker& worker) {
    constexpr std::array roles = {"checker", "solver", "verifier", "loader", "dropper", "device"};
    if (worker.role == Worker::Role::device) return fmt::format("device {}", worker.device);
    return fmt::format("{}{}", worker.urgent ? "urgent " : "", roles[static_cast<size_t>(worker.role)]);
}

std::optional<Bytes32> timed_fingerprint(Submission& submission) {
    const Time start = trace::Clock::now();
    const std::optional<Bytes32> digest = fingerprint(submission);
    submission.spans.push_back({"admit", {}, {}, start, trace::Clock::now()});
    return digest;
}

}  // namespace

/// Drives a scheduler: a thread for each of its workers, one for its clock, and one for its callbacks.
class Engine::Threads {
public:
    Threads(const Settings& settings, std::shared_ptr<Prover> prover, Observer observer)
        : prover_(std::move(prover)),
          scheduler_(settings, memory_budget(settings, host_memory_limit()), *prover_, std::move(observer),
                     trace::Clock::now) {}

    void start() {
        messenger_ = std::thread([this] { make_callbacks(); });
        workers_.emplace_back([this] { keep_time(); });
        for (const Worker& worker : scheduler_.workers()) workers_.emplace_back([this, worker] { serve(worker); });
    }

    void stop() {
        change([&](Scheduler& scheduler) {
            scheduler.shutdown();
            phase_ = Phase::stopping_workers;
        });
        for (std::thread& worker : workers_) worker.join();
        change([&](Scheduler&) { phase_ = Phase::stopping_messenger; });
        if (messenger_.joinable()) messenger_.join();
    }

    /// Makes a call of the scheduler, and lets every thread see what follows from it.
    template <class Call>
    auto change(const Call& call) -> decltype(call(std::declval<Scheduler&>())) {
        const std::scoped_lock lock(mutex_);
        changed_.notify_all();  // They wake once the lock is free.
        return call(scheduler_);
    }

    Status status() {
        Lock lock(mutex_);
        Status status = scheduler_.status();
        lock.unlock();
        for (size_t index = 0; index < status.devices.size(); ++index) {
            if (!status.devices[index].retired) status.devices[index].hardware = hardware(index, status.devices[index]);
        }
        return status;
    }

private:
    using Lock = std::unique_lock<std::mutex>;
    enum class Phase : uint8_t { running, stopping_workers, stopping_messenger };

    /// A card that does not answer is left for its next task to judge.
    groth16::DeviceStatus hardware(size_t index, const DeviceReport& known) const try {
        return prover_->status(index);
    } catch (const DeviceError&) {
        return known.hardware;
    }

    void serve(const Worker& worker) {
        trace::name_thread(thread_name(worker));
        Lock lock(mutex_);
        while (phase_ == Phase::running) {
            if (std::unique_ptr<Step> step = scheduler_.next(worker)) {
                perform(worker, std::move(step), lock);
            } else {
                changed_.wait(lock);
            }
        }
    }

    void perform(const Worker& worker, std::unique_ptr<Step> step, Lock& lock) {
        changed_.notify_all();
        lock.unlock();
        const std::optional<Failure> failure = step->attempt([&] { pause(worker, *step); });
        lock.lock();
        scheduler_.finish(std::move(step), failure);
        changed_.notify_all();
    }

    void pause(const Worker& worker, Step& step) {
        Lock lock(mutex_);
        while (std::unique_ptr<Step> urgent = scheduler_.next_cutting_in(worker))
            perform(worker, std::move(urgent), lock);
        const bool wanted = step.carry_on();
        if (!scheduler_.outbox().empty()) changed_.notify_all();
        if (!wanted) throw Abandoned();
    }

    void keep_time() {
        Lock lock(mutex_);
        for (Time last_tick = trace::Clock::now(); phase_ == Phase::running;) {
            const Time due = scheduler_.next_tick(last_tick);
            if (trace::Clock::now() < due) {
                changed_.wait_until(lock, due);
                continue;
            }
            last_tick = trace::Clock::now();
            scheduler_.tick();
            changed_.notify_all();
        }
    }

    void make_callbacks() {
        for (Lock lock(mutex_);; lock.lock()) {
            changed_.wait(lock, [&] { return !scheduler_.outbox().empty() || phase_ == Phase::stopping_messenger; });
            const std::deque<Outbox::Call> calls = scheduler_.outbox().take();
            if (calls.empty()) return;
            lock.unlock();
            for (const Outbox::Call& call : calls) make_callback(call);
        }
    }

    /// One caller's mistake must not cost the others their results.
    void make_callback(const Outbox::Call& call) try { call(); } catch (const std::exception& error) {
        const auto& log = scheduler_.outbox().observer().log;
        if (log) log(LogLevel::error, fmt::format("a callback failed: {}", error.what()));
    }

    const std::shared_ptr<Prover> prover_;
    std::mutex mutex_;
    std::condition_variable changed_;
    Scheduler scheduler_;           // Guarded by mutex_.
    Phase phase_ = Phase::running;  // Guarded by mutex_.
    std::vector<std::thread> workers_;
    std::thread messenger_;
};

Engine::Engine(const Settings& settings, std::shared_ptr<Prover> prover, Observer observer)
    : threads_(std::make_unique<Threads>(settings, std::move(prover), std::move(observer))) {
    try {
        threads_->start();
    } catch (...) {
        threads_->stop();
        throw;
    }
}

Engine::~Engine() { threads_->stop(); }

Receipt Engine::submit(Submission submission) {
    const std::optional<Bytes32> digest = timed_fingerprint(submission);
    return threads_->change([&](Scheduler& it) { return it.submit(std::move(submission), digest, std::nullopt); });
}

Receipt Engine::prove(Submission submission, OnResult on_result) {
    const std::optional<Bytes32> digest = timed_fingerprint(submission);
    return threads_->change(
        [&](Scheduler& it) { return it.submit(std::move(submission), digest, std::move(on_result)); });
}

std::optional<WaiterId> Engine::await(const std::string& job_id, std::optional<std::chrono::milliseconds> timeout,
                                      OnResult on_result) {
    return threads_->change([&](Scheduler& it) { return it.await(job_id, timeout, std::move(on_result)); });
}

bool Engine::detach(WaiterId waiter) {
    return threads_->change([&](Scheduler& it) { return it.detach(waiter); });
}

Cancellation Engine::cancel(const std::string& job_id) {
    return threads_->change([&](Scheduler& it) { return it.cancel(job_id); });
}

void Engine::preload(filecoin::CircuitId circuit, OnPreloaded on_done) {
    threads_->change([&](Scheduler& it) { it.preload(circuit, std::move(on_done)); });
}

Evicted Engine::evict(filecoin::CircuitId circuit) {
    return threads_->change([&](Scheduler& it) { return it.evict(circuit); });
}

void Engine::announce_drain() {
    threads_->change([](Scheduler& it) { it.announce_drain(); });
}

void Engine::drain(std::function<void()> on_drained) {
    threads_->change([&](Scheduler& it) { it.drain(std::move(on_drained)); });
}

void Engine::shutdown() {
    threads_->change([](Scheduler& it) { it.shutdown(); });
}

Status Engine::status() const { return threads_->status(); }

}  // namespace cuzk::engine
