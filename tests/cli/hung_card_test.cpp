// The whole program on a card that hangs: see hung_card/backend.cpp.
#include "cli/sandbox.hpp"
#include "server/rpc/wire.hpp"

namespace cuzk::test {
namespace {

using testing::HasSubstr;

constexpr const char* retired = "card 0 (doomed) is retired: it made no progress for 3 s while proving";

class HungCard : public Sandbox {
protected:
    HungCard() { program = "cuzk-hung-card"; }

    Words impatient() const { return test_keys() + Words{"--set", "gpus.hang_timeout=3s"}; }
};

TEST_F(HungCard, TheDaemonAnswersItsCallerAndExitsWithAnError) {
    start_daemon(impatient());
    EXPECT_THAT(client->prove({.request = fixture_request("wpost-2k")}).error, HasSubstr(retired));
    const Finished finished = daemon->wait();
    EXPECT_THAT(finished, exits(1, "no device is left"));
    EXPECT_THAT(finished.out, HasSubstr(retired));
}

TEST_F(HungCard, TheDaemonReportsItsStatusMeanwhile) {
    start_daemon(test_keys());
    client->submit({.request = fixture_request("wpost-2k")});
    wait_until("the status has no figures from the card",
               [&] { return client->status().gpus(0).vram_total_bytes() == 0; });
    EXPECT_EQ(unfinished_jobs(*client), 1);
    daemon.reset();
}

TEST_F(HungCard, DoctorEstimatesFromTheKernelsAndNamesTheCardsLimit) {
    write("cuzk.toml", "[gpus]\ndevices = ['GPU-8F3A']\n[gpus.vram_limits]\nGPU-8f3a = '9GiB'");
    const Finished finished = run(Words{"doctor", "--estimate"} + test_keys());
    EXPECT_THAT(finished, exits(0, "limited to 9.0 GiB, UUID GPU-8f3a0000-"));
    EXPECT_THAT(finished, exits(0, "an estimated 3350 sectors of 32 GiB a day, or 4610 with a prepared key"));
    EXPECT_THAT(run(Words{"doctor", "--set", "gpus.vram_limits={GPU-77='9GiB'}"} + test_keys()).out,
                HasSubstr("PROBLEM  an entry of gpus.vram_limits has no effect"));
}

TEST_F(HungCard, ProveAndBenchExitWithAnError) {
    ASSERT_THAT(run({"sample", "wpost-2k", "-o", path("request")}), exits(0));
    EXPECT_THAT(run(Words{"prove", path("request"), "-o", path("proof")} + impatient()), exits(1, retired));
    EXPECT_THAT(run(Words{"bench", "wpost-2k"} + impatient()), exits(1, retired));
}

}  // namespace
}  // namespace cuzk::test
