// The life of jobs and the order in which they are served. On the fake card a partition takes 1.2 s, and a key 21 s.
#include <set>

#include "engine/scheduler/simulation.hpp"
#include "trace/stages.hpp"

namespace cuzk::test {
namespace {

using namespace std::chrono_literals;
using namespace engine;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;
using Work = FakeProver::Work;

Submission with_id(std::string id, Submission submission) {
    submission.request_id = std::move(id);
    return submission;
}

Submission with_priority(Priority priority, Submission submission) {
    submission.priority = priority;
    return submission;
}

std::vector<size_t> batch_sizes(const Simulation& sim) {
    std::vector<size_t> sizes;
    for (const FakeProver::Event& event : sim.prover.events(Work::sums)) sizes.push_back(event.texts.size());
    return sizes;
}

TEST(Identity, DifferentJobsWithOneIdGetTheirOwnProofs) {
    Simulation sim;
    EXPECT_EQ(sim.prove(with_id("wdpost", submission(wpost, "first"))).job_id, "wdpost");
    EXPECT_EQ(sim.prove(with_id("wdpost", submission(wpost, "second"))).job_id, "wdpost#2");
    EXPECT_TRUE(sim.is_proved("first"));
    EXPECT_TRUE(sim.is_proved("second"));

    EXPECT_EQ(sim.prove(with_id("wdpost", submission(wpost, "third"))).job_id, "wdpost#3");
    std::string stored;
    sim.scheduler.await("wdpost", std::nullopt, [&](const Result& result) { stored = result.proof; });
    EXPECT_TRUE(sim.is_proved("third"));
    EXPECT_EQ(stored, proof_of(wpost, "first"));
}

TEST(Identity, AnIdWhoseResultIsForgottenIsNeverGivenToOtherWork) {
    Simulation sim({.settings = {.stored_results = 1}});
    std::set<std::string> ids;
    size_t count = 0;
    for (const char* id : {"a", "b", "a", "a#3", "a", "a#2", "a"}) {
        ids.insert(sim.prove(with_id(id, submission(winning, std::to_string(++count)))).job_id);
        sim.run_until_idle();
    }
    EXPECT_THAT(ids, SizeIs(count));
    EXPECT_FALSE(sim.scheduler.await("a", std::nullopt, {}));
}

TEST(Identity, IdsStayDistinctOnceNoMoreCanBeRemembered) {
    JobIds ids(2);
    std::set<std::string> given;
    for (const char* id : {"a", "b", "a", "c", "c", "b"}) given.insert(ids.next(id));
    EXPECT_THAT(given, AllOf(SizeIs(6), testing::Contains("a"), testing::Contains("b")));
}

TEST(Identity, EveryFieldOfARequestCounts) {
    std::vector<Submission> all(15, submission(snap, "text"));
    all[1].request_id = "other";
    all[2].request.kind = filecoin::ProofKind::porep;
    all[3].request.registered_proof = 4;
    all[4].request.miner_id = 1;
    all[5].request.sector_number = 1;
    all[6].request.partition_index = 1;
    all[7].request.vanilla_proof = "other";
    all[8].request.randomness = "ab";
    all[9].request.comm_r_old = "ab";
    all[10].request.comm_r_new = "ab";
    all[11].request.comm_d_new = "ab";
    all[12].request.vanilla_proofs = {"a", "b"};
    all[13].request.vanilla_proofs = {"ab"};
    all[14].request.partition_proofs = true;
    std::set<std::optional<Bytes32>> distinct;
    for (const Submission& one : all) distinct.insert(fingerprint(one));
    EXPECT_EQ(distinct.size(), all.size());
}

TEST(Identity, OneComputationAnswersARepeatedRequest) {
    Simulation sim;
    std::string first;
    sim.scheduler.await(sim.submit(porep, "a").job_id, std::nullopt, [&](const Result& it) { first = it.proof; });
    sim.run_for(25);
    EXPECT_EQ(sim.prove(with_priority(Priority::high, submission(porep, "a"))).job_id, "a");
    EXPECT_EQ(sim.status().jobs.at(0).priority, Priority::high);
    EXPECT_TRUE(sim.is_proved("a"));
    EXPECT_EQ(first, proof_of(porep, "a"));
    EXPECT_EQ(sim.count(Work::quotient), 10);

    EXPECT_EQ(sim.prove(porep, "a").job_id, "a") << "a later retry is new work under the old name";
    EXPECT_TRUE(sim.is_proved("a"));
    EXPECT_EQ(sim.count(Work::quotient), 20);
}

TEST(Identity, AnEmptyOrHugeIdBecomesAUuid) {
    Simulation sim;
    std::set<std::string> ids;
    for (const size_t length : {0, 0, 2000})
        ids.insert(sim.prove(with_id(std::string(length, 'x'), submission(wpost, "a"))).job_id);
    EXPECT_THAT(ids, AllOf(SizeIs(3), Each(testing::MatchesRegex(".{8}-.{4}-4.{3}-[89ab].{3}-.{12}"))));
}

TEST(Identity, IdsStayTextInTheLog) {
    Simulation sim;
    sim.prove(wpost, "x\njob \"y\" completed");
    sim.run_until_idle();
    EXPECT_THAT(sim.log, AllOf(HasSubstr(R"("x%0Ajob%20%22y%22%20completed")"), testing::Not(HasSubstr("job \"y\""))));
}

TEST(Waiting, ATimeoutEndsTheWaitAndNotTheJob) {
    Simulation sim;
    sim.submit(porep, "a");
    std::vector<Outcome> outcomes;
    const auto note = [&](const Result& result) { outcomes.push_back(result.outcome); };
    for (const auto timeout : {2000ms, std::chrono::milliseconds::max()}) sim.scheduler.await("a", timeout, note);
    EXPECT_FALSE(sim.scheduler.await("b", 1s, note));
    sim.run_for(1.9);
    EXPECT_THAT(outcomes, ElementsAre());
    EXPECT_EQ(sim.scheduler.next_tick(Time(1900ms)), Time(2s));
    sim.run_until_idle();
    EXPECT_THAT(outcomes, ElementsAre(Outcome::timed_out, Outcome::completed));
}

TEST(Waiting, TheLastCallerToLeaveCancelsAJobUnlessItWasSubmitted) {
    Simulation sim;
    const WaiterId first = sim.prove(porep, "a").waiter;
    const WaiterId second = sim.prove(porep, "a").waiter;
    const WaiterId third = sim.prove(porep, "b").waiter;
    sim.submit(porep, "b");
    EXPECT_TRUE(sim.scheduler.detach(first) && sim.scheduler.detach(third));
    EXPECT_THAT(sim.status().jobs, SizeIs(2));
    EXPECT_TRUE(sim.scheduler.detach(second));
    EXPECT_FALSE(sim.scheduler.detach(second));
    sim.run_until_idle();
    EXPECT_EQ(sim.status().of(porep.kind).cancelled, 1);
    EXPECT_EQ(sim.status().of(porep.kind).completed, 1);
    EXPECT_THAT(sim.replies, SizeIs(0));
}

TEST(Cancelling, AtAnyStageStopsTheWorkAndReturnsEveryReservation) {
    for (const uint64_t card : {80 * gib, 10 * gib}) {
        for (const double moment : {0.0, 0.1, 0.8, 1.4, 10.0, 21.4, 22.4, 22.51, 31.5}) {
            SCOPED_TRACE(testing::Message() << "at " << moment << " s on a card of " << card);
            Simulation sim({.cards = {card}});
            sim.prove(porep, "a");
            if (moment > 0) sim.run_for(moment);
            EXPECT_EQ(sim.scheduler.cancel("a"), moment < 1.3 ? Cancellation::was_queued : Cancellation::was_running);
            EXPECT_EQ(sim.reply("a").result.outcome, Outcome::cancelled);
            EXPECT_EQ(sim.now(), moment);
            EXPECT_FALSE(sim.status().devices[0].work);
            sim.run_for(0.6);  // A check, a compilation and a witness are not sliced.
            EXPECT_EQ(sim.status().memory.used(), moment < 21.3 ? 0 : sim.status().keys.at(0).host_bytes);
            EXPECT_EQ(sim.scheduler.cancel("a"), Cancellation::already_finished);
            EXPECT_EQ(sim.scheduler.cancel("b"), Cancellation::not_found);
        }
    }
}

TEST(Cancelling, OneJobOfABatchSparesTheOthers) {
    Simulation sim({.cards = {10 * gib}, .settings = {.max_batch_size = 2}});
    sim.prove_many(porep, "p", 2);
    sim.run_until([&] { return sim.count(Work::sums) == 1; });
    sim.scheduler.cancel("p0");
    EXPECT_TRUE(sim.is_proved("p1"));
    EXPECT_THAT(batch_sizes(sim), ElementsAre(20));
}

TEST(Order, IsByPriorityAndThenByArrival) {
    Simulation sim;
    sim.prove(with_priority(Priority::low, submission(porep, "low")));
    sim.prove_many(porep, "normal", 2);
    EXPECT_EQ(sim.prove(with_priority(Priority::high, submission(porep, "high"))).queue_position, 0);
    sim.prove(with_priority(Priority::critical, submission(porep, "critical")));
    EXPECT_EQ(sim.prove(porep, "normal2").queue_position, 4);
    sim.run_until_idle();
    EXPECT_THAT(sim.finished, ElementsAre("critical", "high", "normal0", "normal1", "normal2", "low"));
}

TEST(Order, TheCardGoesFromJobToJobWithoutAGap) {
    Simulation sim;
    sim.prove_many(porep, "p", 3);
    const double first_end = sim.reply("p0").at;
    EXPECT_NEAR(sim.reply("p2").at - first_end, 20 * 1.2, 1e-6);
}

TEST(Order, WinningPostOvertakesAFullQueueMemoryAndCard) {
    Simulation sim({.cards = {10 * gib}, .budget = 64 * gib, .settings = {.preload_winning = true}});
    EXPECT_THROW(sim.prove_many(porep, "p", 100), QueueFull);
    EXPECT_THROW(sim.prove_many(wpost, "w", 100), QueueFull);
    for (int i = 0; i < 40; ++i) {
        sim.run_for(2.37);
        sim.prove(winning, "block");
        EXPECT_TRUE(sim.is_proved("block"));
        EXPECT_NEAR(sim.reply("block").result.timings.total.count(), 0.086, 1e-6) << "no more than its own work";
    }
    EXPECT_GT(sim.status().of(wpost.kind).completed, 0);
    EXPECT_GT(sim.status().of(porep.kind).running, 0);
}

TEST(Order, WindowPostWaitsForItsKeyAQuotientAndAPass) {
    // Its key fits beside PoRep's; or displaces it from the host; or from the card. PoRep's is loaded, or loading.
    for (const Machine& machine : {Machine{}, Machine{{10 * gib}, 64 * gib}, Machine{{60 * gib}, 32 * gib}}) {
        for (const double moment : {5.0, 27.3}) {
            Simulation sim(machine);
            sim.prove_many(porep, "p", 10);
            sim.run_for(moment);
            sim.prove(wpost, "deadline");
            const Timings timings = sim.reply("deadline").result.timings;
            EXPECT_NEAR(timings.key_load.count(), 21, 1e-6);
            // Its own check, after the one under way; then a quotient, and the pass that ends those begun.
            EXPECT_LT(timings.queue_wait.count(), 0.6 + 1 + 2) << machine.budget << " at " << moment;
            EXPECT_TRUE(sim.is_proved("deadline"));
            EXPECT_TRUE(sim.is_proved("p9"));
        }
    }
}

TEST(Order, WindowPostDoesNotWaitForTheJobsAheadOfTheKeyThatItDisplaces) {
    // PoRep begins while the key of SnapDeals loads, and then stands behind those jobs with its sums still to do.
    Simulation sim({.cards = {80 * gib}, .budget = 48 * gib});
    sim.preload(porep);
    sim.prove_many(snap, "s", 8);
    sim.prove_many(porep, "p", 3);
    sim.run_for(35);
    sim.prove(wpost, "deadline");
    EXPECT_LT(sim.reply("deadline").result.timings.total.count(), 21 + 10);
    for (const char* text : {"deadline", "s7", "p2"}) EXPECT_TRUE(sim.is_proved(text));
}

TEST(Batches, AreWholeJobsOnAResidentKeyAndProgressShowsBeforeThem) {
    Simulation sim({.settings = {.max_batch_size = 2}});
    sim.prove_many(porep, "p", 2);
    sim.run_until([&] { return sim.count(Work::sums) == 1; });
    EXPECT_THAT(sim.progress["p0"], ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
    sim.run_for(10 * 0.2 + 2.5 * 0.02);
    EXPECT_EQ(sim.status().jobs.at(0).partitions_done, 2);
    EXPECT_TRUE(sim.is_proved("p1"));
    EXPECT_THAT(batch_sizes(sim), ElementsAre(10, 10));
}

TEST(Batches, QueuedJobsShareAPassOverAStreamedKeyAndNoneWaitsForCompany) {
    Simulation sim({.cards = {10 * gib}, .settings = {.max_batch_size = 2}});
    sim.prove_many(porep, "p", 3);
    sim.prove(with_priority(Priority::low, submission(porep, "low")));
    for (const char* text : {"p0", "p1", "p2", "low"}) EXPECT_TRUE(sim.is_proved(text));
    EXPECT_THAT(batch_sizes(sim), ElementsAre(20, 10, 10));
    EXPECT_NEAR(sim.now(), 21.3 + sim.status().devices[0].busy.count() + 10 * 0.02, 1e-6);
    EXPECT_THAT(sim.reply("p1").result.spans, testing::Contains(testing::Field(&trace::Span::detail, "partitions=20")));
}

TEST(Batches, FromHostMemoryHaveUpToFourSealingJobsAndLeaveOneBehindToKeepTheCardBusy) {
    const auto sizes_for = [](filecoin::CircuitId circuit, int jobs) {
        Simulation sim({.cards = {10 * gib}});
        sim.prove_many(circuit, "job", jobs);
        sim.run_until_idle();
        return batch_sizes(sim);
    };
    EXPECT_THAT(sizes_for(porep, 2), ElementsAre(10, 10));
    EXPECT_THAT(sizes_for(porep, 8), ElementsAre(40, 30, 10));
    EXPECT_THAT(sizes_for(wpost, 3), ElementsAre(1, 1, 1));
}

TEST(Batches, AreCutShortWhenTheirWitnessesFillTheirShare) {
    Simulation sim({.cards = {10 * gib}, .budget = 64 * gib, .settings = {.max_batch_size = 8}});
    sim.prove_many(wpost, "w", 8);
    EXPECT_TRUE(sim.is_proved("w7"));
    EXPECT_THAT(batch_sizes(sim), ElementsAre(4, 4));
}

TEST(Limits, AFloodOfSealingIsRefusedAndLeavesRoomForPost) {
    Simulation sim({.budget = 32 * gib, .settings = {.max_queued_jobs = 12}});
    EXPECT_THAT([&] { sim.prove_many(porep, "p", 11); },
                testing::ThrowsMessage<QueueFull>(HasSubstr("10 porep jobs, and this one needs 51.0 MiB")));
    EXPECT_THAT([&] { sim.prove_many(wpost, "w", 13); }, testing::ThrowsMessage<QueueFull>(HasSubstr("the limit")));
    sim.prove(winning, "block");
    EXPECT_EQ(sim.status().of(porep.kind).refused, 1);
    for (const char* text : {"block", "w11", "p9"}) EXPECT_TRUE(sim.is_proved(text));
    sim.prove(porep, "p10");
    EXPECT_TRUE(sim.is_proved("p10"));
}

TEST(Limits, ARequestTooLargeToDecodeFailsWithTheFigures) {
    Simulation sim({.budget = 400 * mib});
    sim.prove(porep, "a");
    EXPECT_THAT(sim.reply("a").result.error, AllOf(HasSubstr("needs 408.0 MiB"), HasSubstr("budget of 400.0 MiB")));
}

TEST(Limits, ManyJobsLeaveNothingBehindButTheLatestResults) {
    Simulation sim({.settings = {.stored_results = 16}});
    for (int round = 0; round < 60; ++round) {
        sim.prove_many(round % 4 == 0 ? wpost : winning, std::to_string(round) + "-", 5);
        sim.run_until_idle();
    }
    const Status status = sim.status();
    EXPECT_EQ(status.of(wpost.kind).completed + status.of(winning.kind).completed, 300);
    EXPECT_EQ(status.stored_results, 16);
    EXPECT_EQ(status.memory.used(), status.keys.at(0).host_bytes + status.keys.at(1).host_bytes);
    EXPECT_EQ(sim.prover.host_bytes(), 0);
    EXPECT_EQ(sim.scheduler.cancel("0-0"), Cancellation::not_found);
    EXPECT_EQ(sim.scheduler.cancel("59-0"), Cancellation::already_finished);
}

TEST(Reports, HaveTheTrueFigures) {
    Simulation sim({.settings = {.preload_winning = true}});
    sim.run_for(10);
    sim.prove_many(porep, "p", 2);
    sim.prove(porep, "bad");
    sim.run_for(21.3 + 2.5);
    const Status status = sim.status();
    EXPECT_EQ(status.devices[0].work->job_id, "p0");
    EXPECT_EQ(status.devices[0].work->partition, 2);
    const KindReport& kind = status.of(porep.kind);
    EXPECT_EQ(std::tuple(kind.pending, kind.running, kind.failed), std::tuple(1, 1, 1));
    EXPECT_EQ(std::tuple(status.keys.at(0).tier, status.keys.at(0).card_bytes, status.keys.at(0).users),
              std::tuple(KeyReport::Tier::card, 40 * gib, 1));
    EXPECT_EQ(status.memory.queued, 2 * 20 * mib);

    sim.prove(winning, "block");
    const Timings timings = sim.reply("p0").result.timings;
    EXPECT_NEAR(timings.queue_wait.count(), 0.3, 1e-6);
    EXPECT_NEAR(timings.key_load.count(), 21, 1e-6);
    EXPECT_NEAR(timings.synthesis.count(), 0.3 + 10 * 0.2, 1e-6);
    EXPECT_NEAR(timings.device.count(), 12, 1e-6) << "without the WinningPoSt that cut in";
    EXPECT_NEAR(timings.total.count(), 21.3 + 12 + 0.06 + 10 * 0.02, 1e-6);

    // The fake prover has no spans, so all its work is unaccounted. The engine knows the rest.
    std::vector<trace::Span> spans = sim.reply("p0").result.spans;
    std::erase_if(spans, [](const trace::Span& span) { return span.name == "witness"; });  // On the real clock.
    std::map<std::string, double> path;
    for (const trace::Stage& stage : trace::stages(spans)) path[stage.name] = stage.critical.count();
    EXPECT_NEAR(path["key.compile"] + path["key.load"], 21, 1e-6);
    EXPECT_NEAR(path["yield"], 0.06, 1e-6);
    EXPECT_NEAR(path["unaccounted"], 0.3 + 12 + 10 * 0.02, 1e-6);
    const std::vector<trace::Stage> second = trace::stages(sim.reply("p1").result.spans);
    EXPECT_GT(std::ranges::find(second, "queue", &trace::Stage::name)->critical, 11s);
}

TEST(Stopping, DrainingFinishesJobsAndShuttingDownCancelsThem) {
    for (const Outcome outcome : {Outcome::completed, Outcome::cancelled}) {
        Simulation sim;
        sim.prove_many(porep, "p", 2);
        sim.run_for(25);
        std::optional<size_t> replies_when_drained;
        sim.scheduler.drain([&] { replies_when_drained = sim.replies.size(); });
        EXPECT_FALSE(sim.status().serving);
        EXPECT_THROW(sim.prove(snap, "late"), Unavailable);
        if (outcome == Outcome::cancelled) sim.scheduler.shutdown();
        EXPECT_EQ(sim.reply("p1").result.outcome, outcome);
        EXPECT_EQ(replies_when_drained, 2);
        EXPECT_THROW(sim.prove(wpost, "late"), Unavailable);
    }
}

TEST(Stopping, DrainingAdmitsPostsUntilTheJobsFromBeforeItHaveEnded) {
    Simulation sim;
    sim.prove(porep, "p");
    sim.run_for(25);
    std::optional<size_t> replies_when_drained;
    sim.scheduler.drain([&] { replies_when_drained = sim.replies.size(); });
    sim.prove(winning, "block");
    sim.prove(wpost, "deadline");
    sim.scheduler.drain({});
    EXPECT_TRUE(sim.is_proved("p"));
    EXPECT_FALSE(replies_when_drained);
    EXPECT_THROW(sim.prove(wpost, "late"), Unavailable);
    for (const char* text : {"block", "deadline"}) EXPECT_TRUE(sim.is_proved(text));
    EXPECT_EQ(replies_when_drained, 3);
}

TEST(Stopping, WinningPostIsProvedUntilTheShutdownAndCannotPutItOff) {
    Simulation sim;
    sim.prove(porep, "p");
    bool drained = false;
    sim.scheduler.drain([&] { drained = true; });
    sim.run_until([&] { return sim.count(Work::verify) == 10; });
    sim.prove_many(winning, "block", 20);
    sim.run_until([&] { return drained; });
    EXPECT_FALSE(sim.replies.contains("block19"));
    sim.prove(winning, "last");
    EXPECT_TRUE(sim.is_proved("last"));
    sim.scheduler.shutdown();
    EXPECT_THROW(sim.prove(winning, "late"), Unavailable);
}

TEST(Stopping, WinningPostsThatLeaveNoTimeForOtherJobsAreRefusedInTheEnd) {
    Simulation sim({.settings = {.preload_winning = true}});
    sim.prove(porep, "p");
    sim.scheduler.hold_sealing(true);
    sim.scheduler.drain({});
    sim.run_for(599);
    sim.prove(winning, "block");
    sim.run_for(2);
    EXPECT_THROW(sim.prove(winning, "late"), Unavailable);
}

}  // namespace
}  // namespace cuzk::test
