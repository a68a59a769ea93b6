// Keys, memory and devices, when they are scarce.
#include "base/error.hpp"
#include "engine/host_memory.hpp"
#include "engine/scheduler/simulation.hpp"

namespace cuzk::test {
namespace {

using namespace std::chrono_literals;
using namespace engine;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Work = FakeProver::Work;

TEST(Keys, WinningPostsAndThePreloadedOutlastAnyIdlenessAndOthersDoNot) {
    Simulation sim({.settings = {.preload = {porep}, .preload_winning = true, .eviction_idle = 60s}});
    sim.preload(snap);
    sim.run_for(59);
    EXPECT_THAT(sim.keys(), testing::UnorderedElementsAre(porep, snap, winning));
    sim.run_for(3000);
    EXPECT_THAT(sim.keys(), ElementsAre(porep, winning));
    EXPECT_EQ(sim.prover.status(0).vram_held, 40 * gib + 200 * mib);
    sim.prove(winning, "block");
    EXPECT_EQ(sim.reply("block").result.timings.key_load, 0s);
}

TEST(Keys, WinningPostsIsTriedAgainQuietlyUntilTheCardHasRoom) {
    for (const Settings& settings : {Settings{.preload_winning = true}, Settings{.preload = {winning}}}) {
        Simulation sim({.settings = settings});
        sim.prover.occupy(0, 80 * gib);
        sim.run_for(60);
        const std::string log = sim.log;
        EXPECT_THAT(log, HasSubstr("winning-32g is not loaded"));
        sim.run_for(15 * 60);
        EXPECT_EQ(sim.log, log);
        EXPECT_EQ(sim.prover.status(0).vram_held, 0);
        sim.prover.occupy(0, 0);
        sim.run_for(65);
        EXPECT_EQ(sim.prover.status(0).vram_held, 200 * mib);
    }
}

TEST(Keys, WinningPostsIsLoadedWhenItsFileArrivesAndAfterAFailure) {
    const filecoin::CircuitId other{winning.kind, filecoin::SectorSize::gib64};
    Simulation sim({.settings = {.preload_winning = true}});
    sim.run_for(100);
    EXPECT_EQ(sim.count(Work::compile), 1);
    sim.prover.key_files.push_back(other);
    break_work<KeyError>(sim, Work::load, 0, 1);
    sim.run_for(60);
    EXPECT_THAT(sim.log, HasSubstr("winning-64g is not loaded: it broke"));
    sim.run_for(65);
    EXPECT_THAT(sim.keys(), ElementsAre(winning, other));
}

TEST(Keys, WinningPostsIsNotTriedAfterAnEvictionUntilItHasBeenLoadedAgain) {
    Simulation sim({.settings = {.preload_winning = true}});
    sim.run_for(5);
    EXPECT_TRUE(sim.scheduler.evict(winning).was_loaded);
    sim.run_for(200);
    EXPECT_THAT(sim.keys(), IsEmpty());

    sim.prover.corrupt(0, 1);
    sim.preload(winning);
    break_work<KeyError>(sim, Work::compile, 0, 1);
    sim.prove(winning, "block");
    EXPECT_EQ(sim.reply("block").result.error, "it broke");
    sim.run_for(65);
    EXPECT_THAT(sim.keys(), ElementsAre(winning));
}

TEST(Keys, WinningPostsDoesNotHoldUpOthersForLongIfItFindsNoRoom) {
    Simulation sim({.settings = {.preload_winning = true}});
    sim.prover.on_work = [](const FakeProver::Event& event) {
        if (event.work == Work::load && event.circuit == winning) throw OutOfCardMemory("full");
    };
    sim.prove(wpost, "w");
    EXPECT_TRUE(sim.is_proved("w"));
    EXPECT_LT(sim.now(), 60);
}

TEST(Keys, ThatAreReadFromFilesAllStayOpenInLittleMemory) {
    Simulation sim({.cards = {10 * gib}, .budget = 8 * gib});
    for (const filecoin::CircuitId circuit : {porep, snap, wpost, winning}) sim.prove_many(circuit, circuit.name(), 2);
    sim.run_until_idle();
    for (const auto& [text, reply] : sim.replies) EXPECT_TRUE(sim.is_proved(text));
    EXPECT_EQ(std::pair(sim.status().key_loads, sim.status().key_evictions), std::pair(uint64_t{4}, uint64_t{0}));
}

TEST(Keys, ATaskIsToldWhatWillBeReadAgainAndOn16GiBMayPinH) {
    using enum groth16::Reuse;
    const auto reuse_in = [](const Simulation& sim, Work work) {
        std::vector<groth16::Reuse> all;
        for (const FakeProver::Event& event : sim.prover.events(work)) all.push_back(event.reuse);
        all.erase(std::ranges::unique(all).begin(), all.end());
        return all;
    };
    Simulation two({.cards = {10 * gib}, .budget = memory_budget({}, 16 * gib), .settings = {.max_batch_size = 1}});
    two.prove_many(porep, "p", 2);
    two.run_until_idle();
    EXPECT_THAT(reuse_in(two, Work::quotient), testing::IsSupersetOf({everything, h, nothing}));
    EXPECT_THAT(reuse_in(two, Work::sums), ElementsAre(everything, nothing));
    for (const FakeProver::Event& event : two.prover.events(Work::quotient))
        EXPECT_THAT(event.pin_limit, AllOf(testing::Gt(12 * gib + 512 * mib), testing::Lt(14 * gib)));

    Simulation kept({.cards = {10 * gib}, .settings = {.preload = {wpost}}});
    kept.prove(wpost, "w");
    kept.run_until_idle();
    EXPECT_THAT(reuse_in(kept, Work::sums), ElementsAre(everything));
}

TEST(Keys, JobsShareAPassByDefaultIfTheKeyIsStreamedAndAllOfThemIfFromDisk) {
    for (const auto& [card, budget, passes] :
         {std::tuple{10 * gib, 15 * gib, 1}, {10 * gib, 64 * gib, 2}, {80 * gib, 15 * gib, 4}}) {
        Simulation sim({.cards = {card}, .budget = budget});
        sim.prove_many(porep, "p", 4);
        sim.run_until_idle();
        EXPECT_EQ(sim.count(Work::sums), passes);
    }
}

TEST(Keys, WarmingOneGivesWayToJobsOfEveryOtherKind) {
    Simulation sim({.settings = {.preload = {porep}, .preload_winning = true}});
    sim.preload(wpost);
    sim.prover.warming_seconds = 100;
    sim.scheduler.preload(snap, {});
    sim.run_until([&] { return sim.prover.events(Work::warm).back().circuit == snap; });
    sim.prove(winning, "block");
    EXPECT_LT(sim.reply("block").result.timings.total, 1s);
    sim.prove(wpost, "w");
    EXPECT_LT(sim.reply("w").result.timings.total, 3s);
}

TEST(Keys, AnIdleCardGivesBackItsWorkingMemoryOnce) {
    Simulation sim({.cards = {10 * gib}});
    sim.prove_many(porep, "p", 2);
    sim.reply("p1");
    sim.run_for(4);
    EXPECT_EQ(sim.count(Work::trim), 0);
    sim.run_for(100);
    EXPECT_EQ(sim.count(Work::trim), 1);
    EXPECT_EQ(sim.status().keys.at(0).tier, KeyReport::Tier::host);
}

TEST(Keys, ArePreloadedAndEvictedOnRequestButNotWhileInUse) {
    Simulation sim;
    EXPECT_FALSE(sim.scheduler.evict(porep).was_loaded);
    EXPECT_EQ(sim.preload(porep).time, 21s);
    EXPECT_TRUE(sim.preload(porep).already_loaded);
    sim.prove(porep, "a");
    sim.run_for(1);
    EXPECT_TRUE(sim.scheduler.evict(porep).in_use);
    EXPECT_TRUE(sim.is_proved("a"));
    EXPECT_EQ(sim.scheduler.evict(porep).freed_bytes, 40 * gib + mib);
    sim.run_until_idle();
    EXPECT_EQ(sim.status().memory.used() + sim.prover.status(0).vram_held, 0);
}

TEST(TestKeys, TheLeastRecentlyUsedGoesFirst) {
    Simulation sim({.cards = {10 * gib}});
    sim.prover.holds_keys_in_memory = true;
    sim.preload(porep);
    sim.preload(snap);
    sim.prove(porep, "a");
    sim.run_until_idle();
    EXPECT_EQ(sim.preload(wpost).error, "");
    EXPECT_THAT(sim.keys(), ElementsAre(porep, wpost));
}

TEST(TestKeys, APreloadDoesNotDisplaceOneThatJobsNeed) {
    Simulation sim({.cards = {10 * gib}, .budget = 64 * gib});
    sim.prover.holds_keys_in_memory = true;
    sim.prove_many(porep, "p", 8);
    sim.run_for(25);
    EXPECT_THAT(sim.preload(snap).error, HasSubstr("the key of snap-32g needs 30.5 GiB"));
    EXPECT_EQ(sim.status().key_evictions, 0);
}

TEST(Keys, LoadingOneDoesNotStallProofsOfAnother) {
    Simulation sim;
    sim.preload(porep);
    sim.prove(snap, "first");
    sim.prove(porep, "second");
    EXPECT_NEAR(sim.reply("second").result.timings.total.count(), 0.6 + 0.2 + 12 + 10 * 0.02, 1e-6);
    EXPECT_TRUE(sim.is_proved("first"));
}

TEST(TestKeys, ThatDoNotFitTogetherTakeTurns) {
    Simulation sim({.cards = {10 * gib}, .budget = 64 * gib});
    sim.prover.holds_keys_in_memory = true;
    sim.prove_many(porep, "p", 2);
    sim.prove_many(snap, "s", 2);
    EXPECT_TRUE(sim.is_proved("p1"));
    sim.prove(porep, "p2");
    for (const char* text : {"p0", "s0", "s1", "p2"}) EXPECT_TRUE(sim.is_proved(text));
    EXPECT_EQ(sim.status().key_loads, 3);
}

TEST(TestKeys, OneThatIsDisplacedTakesItsWitnessesWithIt) {
    Simulation sim({.cards = {10 * gib}, .budget = 64 * gib});
    sim.prover.holds_keys_in_memory = true;
    sim.prove(porep, "p");
    sim.run_for(25);
    sim.prove(wpost, "w");
    sim.run_for(10);
    EXPECT_EQ(sim.status().key_evictions, 1);
    EXPECT_EQ(sim.status().memory.working, 210 * mib) << "WindowPoSt's witness alone";
    EXPECT_TRUE(sim.is_proved("p"));
}

TEST(TestKeys, OneThatCanNeverFitIsRefusedAtOnceWithTheFigures) {
    Simulation sim({.cards = {10 * gib}, .budget = 48 * gib});
    sim.prover.holds_keys_in_memory = true;
    sim.preload(porep);
    sim.prove(wpost, "w");
    EXPECT_THAT(sim.reply("w").result.error, AllOf(HasSubstr("needs 50.8 GiB"), HasSubstr("budget of 48.0 GiB")));
    EXPECT_LT(sim.reply("w").result.timings.total, 2s);
    EXPECT_THAT(sim.keys(), ElementsAre(porep));
}

TEST(HostShortage, IsWaitedOutWithoutDroppingAKey) {
    for (const Work work : {Work::quotient, Work::load}) {
        Simulation sim({.settings = {.memory_wait = 20s}});
        sim.preload(porep);
        break_work<OutOfHostMemory>(sim, work, 0, 1000);
        sim.prove(wpost, "w");
        EXPECT_EQ(sim.reply("w").result.cause, Cause::host_memory);
        EXPECT_GE(sim.reply("w").result.timings.total, 20s);
        EXPECT_EQ(sim.status().key_evictions, 0);
    }
}

TEST(CardMemory, AStreamedKeyStaysWhileOthersHoldTheCardForMinutes) {
    Simulation sim({.cards = {10 * gib}});
    sim.preload(porep);
    sim.prove_many(porep, "p", 2);
    for (const char* text : {"p0", "p1"}) {
        sim.prover.occupy(0, 5 * gib);
        sim.run_for(9 * 60);
        sim.prover.occupy(0, 0);
        EXPECT_TRUE(sim.is_proved(text));
    }
    EXPECT_EQ(sim.status().key_loads, 1);
}

TEST(CardMemory, AJobWithNoRoomToWorkFailsAloneAfterTheWait) {
    for (const std::chrono::seconds wait : {0s, 40s}) {
        Simulation sim({.cards = {10 * gib}, .settings = {.memory_wait = wait}});
        sim.preload(porep);
        sim.prover.occupy(0, 5 * gib);
        sim.prove_many(porep, "p", 2);
        EXPECT_EQ(sim.reply("p0").result.error, "card 0 (fake): no room to work");
        EXPECT_NEAR(sim.reply("p0").result.timings.total.count(), trace::Seconds(wait).count() + 0.5,
                    wait == 0s ? 1e-6 : 1);
        sim.prover.occupy(0, 0);
        EXPECT_TRUE(sim.is_proved("p1"));
        EXPECT_EQ(sim.status().key_loads, 1);
    }
}

TEST(CardMemory, OneFullCardOfTwoFailsNoJob) {
    Simulation sim({.cards = {10 * gib, 10 * gib}, .settings = {.memory_wait = 0s}});
    sim.preload(porep);
    sim.prover.occupy(0, 5 * gib);
    sim.prove(porep, "a");
    EXPECT_TRUE(sim.is_proved("a"));
    EXPECT_EQ(sim.status().key_evictions, 0);
}

TEST(CardMemory, APreloadThatFindsNoRoomSaysSoAndTheNextRecovers) {
    Simulation sim;
    sim.prover.occupy(0, 75 * gib);
    EXPECT_EQ(sim.preload(porep).error, "no room to work");
    sim.prover.occupy(0, 0);
    EXPECT_EQ(sim.preload(porep).error, "");
    EXPECT_EQ(sim.status().keys.at(0).tier, KeyReport::Tier::card);
}

TEST(Devices, OfUnequalMemoryShareAJobAndOneTooSmallIsSkipped) {
    Simulation sim({.cards = {4 * gib, 80 * gib, 10 * gib, 12 * gib}});
    EXPECT_EQ(sim.preload(porep).error, "");
    sim.prove(porep, "a");
    EXPECT_TRUE(sim.is_proved("a"));
    EXPECT_THAT(sim.log, HasSubstr("is held up: card 0 (fake): no room to work"));
    EXPECT_EQ(sim.count(Work::quotient, 0), 0);
    for (const size_t device : {1, 2, 3}) EXPECT_GE(sim.count(Work::quotient, device), 3);
    EXPECT_EQ(sim.status().keys.at(0).card_bytes, 40 * gib);
}

TEST(Devices, ProductionSizesUseTheCpuOnlyIfAsked) {
    Simulation refusing({.cards = {0}, .settings = {.preload_winning = true}});
    refusing.prove(porep, "large");
    refusing.prove({porep.kind, filecoin::SectorSize::mib512}, "small");
    EXPECT_THAT(refusing.reply("large").result.error, HasSubstr("needs a card"));
    EXPECT_THAT(refusing.preload(winning).error, HasSubstr("needs a card"));
    EXPECT_TRUE(refusing.is_proved("small"));

    Simulation asked({.cards = {0}, .settings = {.production_on_cpu = true}});
    asked.prove(porep, "large");
    EXPECT_TRUE(asked.is_proved("large"));
}

}  // namespace
}  // namespace cuzk::test
