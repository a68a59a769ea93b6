// A key that comes from disk: the disk reads a leg of the pass during each quotient, and the card sums it afterwards.
#include "base/error.hpp"
#include "engine/scheduler/simulation.hpp"

namespace cuzk::test {
namespace {

using namespace engine;
using groth16::Leg;
using testing::ElementsAre;
using Work = FakeProver::Work;

class EarlySums : public testing::Test {
protected:
    EarlySums() { sim.prover.sections_read_ahead = 40; }

    /// Each leg so far, as "begin-end x partitions".
    std::vector<std::string> legs() const {
        std::vector<std::string> all;
        for (const FakeProver::Event& event : sim.prover.events(Work::sums)) {
            all.push_back(std::to_string(event.leg.begin) + '-' + std::to_string(event.leg.end) + " x" +
                          std::to_string(event.texts.size()));
        }
        return all;
    }

    void run_until_legs(size_t count) {
        sim.run_until([&] { return sim.count(Work::sums) == count; });
    }

    Simulation sim{{.cards = {10 * gib}, .budget = 15 * gib}};
};

TEST_F(EarlySums, ServeAllQueuedJobsBetweenQuotientsAndLeaveTheLastSectionToTheEnd) {
    sim.prove_many(porep, "p", 4);
    run_until_legs(4);
    EXPECT_LT(sim.count(Work::quotient), 20);
    for (const char* text : {"p0", "p1", "p2", "p3"}) EXPECT_TRUE(sim.is_proved(text));
    EXPECT_THAT(legs(), ElementsAre("0-40 x40", "40-80 x40", "80-120 x40", "120-127 x40", "127-128 x40"));
    EXPECT_THAT(sim.progress.at("p3"), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
    EXPECT_THAT(sim.prover.events(Work::sums).at(0).cache_bytes,
                testing::AllOf(testing::Ge(gib), testing::Le(4 * gib)));
}

TEST_F(EarlySums, LetALateJobCatchUpAlone) {
    sim.prover.sections_read_ahead = 50;
    sim.prove(porep, "first");
    run_until_legs(1);
    sim.prove(porep, "late");
    EXPECT_TRUE(sim.is_proved("first") && sim.is_proved("late"));
    EXPECT_THAT(legs(), ElementsAre("0-50 x10", "0-50 x10", "50-100 x20", "100-127 x20", "127-128 x20"));
}

TEST_F(EarlySums, AreKeptWhenALaterLegFails) {
    sim.prove(porep, "p");
    run_until_legs(1);
    sim.run_until([&] { return sim.prover.events(Work::quotient).size() == 4; });
    break_work<DeviceError>(sim, Work::sums, 0, 1);
    EXPECT_TRUE(sim.is_proved("p"));
    EXPECT_EQ(std::ranges::count(legs(), "0-40 x10"), 1);
    EXPECT_EQ(sim.count(Work::quotient), 10);
    EXPECT_THAT(sim.log, testing::HasSubstr("it broke"));
}

TEST_F(EarlySums, BeginAgainUnderAKeyThatIsOpenedAgain) {
    sim.prove(porep, "p");
    run_until_legs(1);
    break_work<KeyError>(sim, Work::quotient, 0, 1);
    EXPECT_TRUE(sim.is_proved("p"));
    EXPECT_EQ(std::ranges::count(legs(), "0-40 x10"), 2);
}

TEST_F(EarlySums, GiveTheirWitnessesUpForAJobThatOvertakes) {
    sim.preload(snap);
    sim.prove_many(porep, "p", 8);
    run_until_legs(1);
    Submission overtaking = submission(snap, "high");
    overtaking.priority = Priority::high;
    sim.prove(overtaking);
    EXPECT_TRUE(sim.is_proved("high"));
    EXPECT_FALSE(sim.replies.contains("p0"));
    for (const FakeProver::Event& event : sim.prover.events(Work::sums))
        EXPECT_TRUE(event.circuit != snap || event.texts.size() == 16) << "all of its partitions share each leg";
    EXPECT_TRUE(sim.is_proved("p7"));
}

TEST_F(EarlySums, GiveTheirWitnessesUpWhileTheirDiskIsStalled) {
    sim.prove_many(porep, "p", 8);
    run_until_legs(1);
    bool is_stalled = true;
    sim.prover.on_work = [&](const FakeProver::Event& event) {
        const bool reads_key = event.work == Work::quotient || event.work == Work::sums;
        if (is_stalled && reads_key && event.circuit == porep) throw groth16::KeyStalled("no answer");
    };
    sim.prove(snap, "other");
    EXPECT_TRUE(sim.is_proved("other"));
    EXPECT_TRUE(sim.reply("other").result.timings.total < std::chrono::minutes(2));
    is_stalled = false;
    EXPECT_TRUE(sim.is_proved("p0") && sim.is_proved("p7"));
}

TEST_F(EarlySums, OfALongJobServeTenPartitionsAtATime) {
    sim.prover.sections_read_ahead = 5;
    sim.prove(porep, "long");
    run_until_legs(2);
    EXPECT_EQ(sim.count(Work::solve), 10);
    EXPECT_TRUE(sim.is_proved("long"));
    EXPECT_THAT(legs(), testing::Each(testing::AnyOf(testing::EndsWith("x10"), testing::EndsWith("x6"))));
}

TEST(WholePasses, ServePostsSeveralCardsAndHostsThatHoldAllOfTheKeyOrNotEvenH) {
    for (const auto& [machine, circuit] : {std::pair{Machine{{10 * gib}, 20 * gib}, wpost},
                                           {{{10 * gib, 10 * gib}, 15 * gib}, porep},
                                           {{{10 * gib}, 64 * gib}, porep},
                                           {{{10 * gib}, 8 * gib}, porep}}) {
        Simulation sim(machine);
        sim.prover.sections_read_ahead = 40;
        sim.prove_many(circuit, "job", 3);
        EXPECT_TRUE(sim.is_proved("job2"));
        for (const FakeProver::Event& event : sim.prover.events(Work::sums)) EXPECT_TRUE(event.leg == Leg{});
    }
}

TEST(WholePasses, ServeAKeyInMemoryAlthoughItLeavesNoRoomForAPageCacheOfItsSize) {
    Simulation sim({.cards = {10 * gib}, .budget = 64 * gib});
    sim.prover.holds_keys_in_memory = true;
    sim.prover.sections_read_ahead = 40;
    sim.prove_many(porep, "job", 3);
    EXPECT_TRUE(sim.is_proved("job2"));
    for (const FakeProver::Event& event : sim.prover.events(Work::sums)) {
        EXPECT_TRUE(event.leg == Leg{});
        EXPECT_EQ(event.cache_bytes, 0U);
    }
}

}  // namespace
}  // namespace cuzk::test
