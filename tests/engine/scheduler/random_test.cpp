// Seeded random histories, also on machines where test keys do not fit together.
#include <random>

#include "base/error.hpp"
#include "engine/scheduler/simulation.hpp"

namespace cuzk::test {
namespace {

using namespace std::chrono_literals;
using namespace engine;
using Work = FakeProver::Work;

/// Submits, cancels, detaches, preloads and evicts at random; if `faulty`, things also break.
class RandomHistory {
public:
    RandomHistory(uint64_t seed, bool faulty, bool small_host)
        : random_(seed), faulty_(faulty), sim_(small_host ? random_small_host() : random_machine()) {
        sim_.prover.on_work = [this](const FakeProver::Event& event) { maybe_break(event); };
        sim_.prover.holds_keys_in_memory = !small_host && random_() % 2 == 0;
        sim_.prover.warming_seconds = 5;
        if (small_host) sim_.prover.sections_read_ahead = pick<unsigned>({3, 7, 50});
    }

    void play() {
        for (int move = 0; move < 40; ++move) {
            act("job" + std::to_string(move));
            sim_.run_for(pick<double>({0, 0, 0.1, 0.7, 3, 22}));
        }
        sim_.run_until_idle();
        for (const auto& [text, receipt] : jobs_) expect_fair_end(text);
        EXPECT_EQ(sim_.finished.size(), jobs_.size());
        sim_.run_until([&] { return preloads_ == 0; });
        sim_.scheduler.shutdown();
        sim_.run_until_idle();
        EXPECT_TRUE(sim_.scheduler.has_wound_down());
        EXPECT_EQ(sim_.status().memory.queued + sim_.status().memory.working, 0);
        if (has_hung_) return;  // A hung card keeps what it holds.
        EXPECT_EQ(sim_.status().memory.keys, 0);
        EXPECT_EQ(sim_.prover.host_bytes(), 0);
    }

private:
    template <class T>
    T pick(const std::vector<T>& options) {
        return options[random_() % options.size()];
    }

    Machine random_machine() {
        return {pick<std::vector<uint64_t>>(
                    {{80 * gib}, {10 * gib}, {49 * gib}, {10 * gib, 10 * gib}, {4 * gib, 80 * gib, 24 * gib}}),
                pick<uint64_t>({60 * gib, 120 * gib}),
                {.preload_winning = random_() % 2 == 0,
                 .eviction_idle = 15s,
                 .max_batch_size = pick<std::optional<size_t>>({{}, 1, 3})}};
    }

    /// Its keys come from disk.
    Machine random_small_host() {
        Machine machine = random_machine();
        machine.cards = {10 * gib};
        machine.budget = 30 * gib;
        return machine;
    }

    void maybe_break(const FakeProver::Event& event) {
        if (!faulty_ || random_() % 150 != 0) return;
        const bool on_device = event.work == Work::quotient || event.work == Work::sums || event.work == Work::warm;
        if (on_device && event.device != 0 && random_() % 4 == 0) {
            has_hung_ = true;
            return sim_.hang();
        }
        if (on_device && event.device != 0 && random_() % 4 == 0) throw DeviceLost("lost");
        if (on_device && random_() % 2 == 0) {
            ++card_faults_;
            throw DeviceError("failed");
        }
        if (on_device && random_() % 4 == 0) throw groth16::KeyStalled("stalled");
        if (random_() % 4 == 0) throw KeyError("damaged");
        if (random_() % 2 == 0) throw OutOfHostMemory("full");
        throw OutOfCardMemory("full");
    }

    void act(const std::string& text) {
        const filecoin::CircuitId circuit = pick<filecoin::CircuitId>({porep, snap, wpost, wpost, winning});
        const uint64_t choice = random_() % (faulty_ ? 12 : 10);
        if (choice < 6) submit(circuit, text);
        if (choice == 6 || choice == 7) stop_a_job(choice == 6);
        if (choice == 8) sim_.scheduler.evict(circuit);
        if (choice == 9) {
            ++preloads_;
            sim_.scheduler.preload(circuit, [this](const Preloaded&) { --preloads_; });
        }
        if (choice == 10) {
            ++card_faults_;
            sim_.prover.corrupt(random_() % sim_.prover.device_count(), 1);
        }
        if (choice == 11) sim_.prover.occupy(0, pick<uint64_t>({0, 0, 35 * gib, 80 * gib}));
    }

    void submit(filecoin::CircuitId circuit, const std::string& text) {
        Submission request = submission(circuit, text);
        request.request_id = pick<std::string>({"", "shared", text});
        request.priority = pick<std::optional<Priority>>({{}, {}, {}, Priority::low, Priority::critical});
        jobs_.emplace_back(text, sim_.prove(request));
    }

    void stop_a_job(bool by_leaving) {
        if (jobs_.empty()) return;
        const auto& [text, receipt] = jobs_[jobs_.size() - 1 - random_() % std::min<size_t>(jobs_.size(), 4)];
        if (stopped_.contains(text)) return;
        const Cancellation found = by_leaving ? Cancellation::not_found : sim_.scheduler.cancel(receipt.job_id);
        if (found == Cancellation::was_queued || found == Cancellation::was_running) stopped_[text] = true;
        if (by_leaving && sim_.scheduler.detach(receipt.waiter)) stopped_[text] = false;
    }

    void expect_fair_end(const std::string& text) {
        if (const auto stopped = stopped_.find(text); stopped != stopped_.end()) {
            EXPECT_EQ(sim_.replies.contains(text), stopped->second);
            EXPECT_TRUE(!stopped->second || sim_.reply(text).result.outcome == Outcome::cancelled);
        } else if (!faulty_ || sim_.reply(text).result.outcome != Outcome::failed) {
            EXPECT_TRUE(sim_.is_proved(text)) << sim_.log;
        } else {
            const std::optional<Cause> cause = sim_.reply(text).result.cause;
            EXPECT_TRUE(cause && cause != Cause::internal) << sim_.log;
            EXPECT_TRUE(cause != Cause::card_fault || card_faults_ > 1) << "one fault failed a job:\n" << sim_.log;
        }
    }

    std::mt19937_64 random_;
    bool faulty_;
    Simulation sim_;
    std::vector<std::pair<std::string, Receipt>> jobs_;
    std::map<std::string, bool> stopped_;  // Whether its caller should still be answered.
    size_t preloads_ = 0;
    bool has_hung_ = false;
    size_t card_faults_ = 0;  // Failed calls and corrupt keys.
};

/// With --gtest_shuffle and --gtest_repeat, each repetition has other seeds.
TEST(RandomHistories, EndEveryJobOnceAndReturnAllMemory) {
    const bool shuffled = GTEST_FLAG_GET(shuffle);
    const uint64_t first = shuffled ? 100 * testing::UnitTest::GetInstance()->random_seed() : 0;
    for (uint64_t seed = first; seed < first + 30; ++seed) {
        SCOPED_TRACE(testing::Message() << "seed " << seed);
        EXPECT_NO_THROW(RandomHistory(seed, seed % 2 == 1, seed - first >= 20).play());
    }
}

}  // namespace
}  // namespace cuzk::test
