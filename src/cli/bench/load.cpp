#include "cli/bench/load.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <random>
#include <thread>

#include "base/hash.hpp"
#include "cli/progress_bar.hpp"

namespace cuzk::cli {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;
using trace::Clock;
using trace::Seconds;

/// What the callers of a load share.
struct Run {
    const rpc::Client& daemon;
    /// Keeps this run's ids from those of any other on the same daemon.
    std::string name = to_hex(random_bytes()).substr(0, 8);
    std::stop_source stop{};

    std::mutex mutex{};  // Guards what follows, and the outcomes in every Traffic.
    uint64_t jobs = 0;   // Of the streams that have a count.
    uint64_t jobs_ended = 0;
    ProgressBar bar{};
};

/// Sends every `queued`-th job of a stream, one at a time.
class Caller {
public:
    Caller(Run& run, Traffic& traffic, uint64_t seed) : run_(run), traffic_(traffic), seed_(seed), random_(seed) {}

    void send_from(uint64_t first) {
        const Stream& stream = traffic_.stream;
        for (uint64_t job = first; stream.background || job < *stream.count; job += stream.queued) {
            sleep(2 * fraction() * stream.pause);
            if (run_.stop.stop_requested()) return;
            const bool welcome = send(job);
            if (!stream.background) {
                const std::scoped_lock lock(run_.mutex);
                run_.bar.show("jobs", ++run_.jobs_ended, run_.jobs);
            }
            if (!welcome) sleep(100ms);
        }
    }

private:
    double fraction() { return std::uniform_real_distribution<>()(random_); }

    void sleep(Seconds time) const {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, run_.stop.get_token(), time, [] { return false; });
    }

    /// Half of the jobs that are given up get a CancelProof; the callers of the others hang up, as Curio does.
    engine::Result call(engine::Submission submission, bool give_up) {
        if (!give_up) return run_.daemon.prove(std::move(submission), {.stop = run_.stop.get_token()});
        const auto patience = std::chrono::ceil<milliseconds>(fraction() * last_latency_);
        if (fraction() < 0.5) return run_.daemon.prove(std::move(submission), {patience, run_.stop.get_token()});
        const std::string id = run_.daemon.submit(std::move(submission)).job_id;
        sleep(patience);
        run_.daemon.cancel(id);
        return run_.daemon.await(id);
    }

    /// False if the daemon turned the job away or failed it.
    bool send(uint64_t job) {
        const size_t request = job % traffic_.requests.size();
        const bool give_up = 100 * fraction() < static_cast<double>(traffic_.stream.cancel_percent);
        engine::Submission submission{.request_id = fmt::format("bench-{}-{:x}-{}", run_.name, seed_, job),
                                      .request = traffic_.requests[request]};
        const auto start = Clock::now();
        try {
            engine::Result result = call(std::move(submission), give_up);
            return record({request, Clock::now() - start, std::move(result)}, give_up);
        } catch (const rpc::CallError& error) {
            return record(error, give_up);
        }
    }

    bool record(Traffic::Proved reply, bool gave_up) {
        const std::scoped_lock lock(run_.mutex);
        if (reply.result.outcome == engine::Outcome::completed) {
            last_latency_ = reply.latency;
            traffic_.proved.push_back(std::move(reply));
        } else if (reply.result.outcome == engine::Outcome::cancelled && gave_up) {
            ++traffic_.cancelled;
        } else {
            traffic_.failures.push_back(reply.result.error);
            return false;
        }
        return true;
    }

    bool record(const rpc::CallError& error, bool gave_up) {
        const std::scoped_lock lock(run_.mutex);
        const bool hung_up = error.code == "DEADLINE_EXCEEDED" || error.code == "CANCELLED";
        if (hung_up && (gave_up || run_.stop.stop_requested())) {
            ++traffic_.cancelled;
            return true;
        }
        if (error.code == "RESOURCE_EXHAUSTED") {
            ++traffic_.refused;
        } else {
            traffic_.failures.emplace_back(error.what());
        }
        if (error.code == "UNAVAILABLE") run_.stop.request_stop();
        return false;
    }

    Run& run_;
    Traffic& traffic_;
    uint64_t seed_;
    std::mt19937_64 random_;
    Seconds last_latency_ = 20ms;
};

}  // namespace

Seconds run_load(const rpc::Client& daemon, std::span<Traffic> load, uint64_t seed) {
    Run run{daemon};
    for (const Traffic& traffic : load) run.jobs += traffic.stream.background ? 0 : *traffic.stream.count;
    std::mt19937_64 seeds(seed);
    const auto start = Clock::now();
    std::vector<std::jthread> counted, background;
    for (Traffic& traffic : load) {
        for (uint64_t first = 0; first < traffic.stream.queued; ++first) {
            (traffic.stream.background ? background : counted)
                .emplace_back(&Caller::send_from, Caller(run, traffic, seeds()), first);
        }
    }
    counted.clear();
    run.stop.request_stop();
    return Clock::now() - start;
}

}  // namespace cuzk::cli
