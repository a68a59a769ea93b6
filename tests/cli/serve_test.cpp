// How a real daemon starts and stops, and whom it lets in.
#include <csignal>
#include <future>

#include "base/file.hpp"
#include "cli/sandbox.hpp"
#include "filecoin/mainnet_keys.hpp"

namespace cuzk::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

struct Serve : Sandbox {
    Words listen() const { return {"--listen", "unix://" + path("cuzk.sock")}; }
};

TEST_F(Serve, ASignalDrainsTheJobsInHandWhileHealthSaysNotServing) {
    start_daemon(test_keys());
    const filecoin::Request request = fixture_request("wpost-2k");
    EXPECT_TRUE(client->is_serving());
    Backlog backlog(*client);
    auto call = std::async(std::launch::async, [&] { return client->prove({"in-hand", {}, request}); });
    wait_until("it is queued", [&] { return daemon->out().find("in-hand") != std::string::npos; });

    daemon->signal(SIGTERM);
    wait_until("health says so", [&] { return !client->is_serving(); });
    EXPECT_THAT([&] { client->submit({.request = fixture_request("porep-2k")}); },
                fails_with<rpc::CallError>("UNAVAILABLE"));
    EXPECT_NO_THROW(client->cancel(client->submit({.request = request}).job_id));
    backlog.cancel();
    EXPECT_TRUE(holds(request, call.get().proof));
    EXPECT_THAT(daemon->wait(), exits(0, "stopping on SIGTERM"));
    EXPECT_FALSE(fs::exists(path("cuzk.sock")));
}

TEST_F(Serve, ASecondSignalExitsAtOnce) {
    start_daemon(test_keys());
    const Backlog backlog(*client);
    daemon->signal(SIGINT);
    wait_until("it is draining", [&] { return !client->is_serving(); });
    EXPECT_THAT(daemon->insist(SIGINT), exits(1));
    EXPECT_THAT(daemon->out(), HasSubstr("a second signal: exiting"));
}

TEST_F(Serve, TwoSignalsTogetherCountAsOne) {
    start_daemon(test_keys());
    Backlog backlog(*client);
    daemon->signal(SIGTERM);
    daemon->signal(SIGINT);
    wait_until("it is draining", [&] { return !client->is_serving(); });
    backlog.cancel();
    EXPECT_THAT(daemon->wait(), exits(0));
}

TEST_F(Serve, WhileStoppingItHoldsSealingAndProvesWinningPost) {
    start_daemon(test_keys());
    Backlog backlog(*client);
    daemon->signal(SIGTERM);
    wait_until("it is draining", [&] { return !client->is_serving(); });
    auto held = std::async(std::launch::async, [&] { return client->prove({.request = fixture_request("porep-2k")}); });
    EXPECT_THAT(client->prove({.request = fixture_request("winning-2k")}).error, HasSubstr("cannot open"))
        << "it is taken, and lacks only its key";
    EXPECT_EQ(held.wait_for(std::chrono::milliseconds(500)), std::future_status::timeout);
    backlog.cancel();
    EXPECT_THAT([&] { held.get(); }, fails_with<rpc::CallError>("UNAVAILABLE"));
    EXPECT_THAT(daemon->wait(), exits(0));
}

TEST_F(Serve, RestartsOverTheSocketThatAKilledDaemonLeft) {
    start_daemon({});
    daemon->signal(SIGKILL);
    daemon->wait();
    ASSERT_TRUE(fs::is_socket(path("cuzk.sock")));
    EXPECT_THAT(run({"status", "--addr", address}), exits(1, address + ": UNAVAILABLE"));
    start_daemon(test_keys());
    EXPECT_TRUE(client->is_serving());
}

TEST_F(Serve, RefusesToStartOnALiveSocketOrAPlainFile) {
    start_daemon(test_keys());
    EXPECT_THAT(run(listen()), exits(1, "another process is listening"));
    EXPECT_THAT(run({"status", "--addr", address}), exits(0, "serving"));
    EXPECT_THAT(run({"serve", "-l", "unix://" + write("file", "precious")}), exits(1, "not a socket"));
    EXPECT_EQ(read("file"), "precious");
}

TEST_F(Serve, OnlyTheDefaultConfigurationMayBeMissing) {
    EXPECT_THAT(run(listen() + Words{"--config", path("other.toml")}), exits(1, "other.toml"));
    start_daemon({"--config", path("cuzk.toml")});
    EXPECT_THAT(daemon->out(), HasSubstr("cuzk.toml does not exist"));
}

TEST_F(Serve, AClientSaysHowToReachItPastABrokenConfiguration) {
    start_daemon(test_keys());
    write("cuzk.toml", "daemon.when_full = 'never'");
    EXPECT_THAT(run({"status"}), testing::AllOf(exits(1, "cuzk.toml:1"), exits(1, "--addr")));
    EXPECT_THAT(run({"status", "--addr", address}), exits(0, "serving"));
}

TEST_F(Serve, FlagsBeatTheFileWhichBeatsTheEnvironment) {
    start_daemon({});
    EXPECT_THAT(daemon->out(), HasSubstr("keys are read from " + path("production")));
    write("cuzk.toml", "daemon.listen = 'unix://" + path("cuzk.sock") + "'\nsrs.param_cache = '" + path("file") +
                           "'\nmemory.total_budget = '1.5GiB'\nmemory.margin = 1");
    daemon.reset();
    start_daemon({});
    EXPECT_THAT(daemon->out(), HasSubstr("keys are read from " + path("file")));
    EXPECT_THAT(daemon->out(), HasSubstr("\"memory.margin\" is not a setting"));
    EXPECT_THAT(run({"status"}).out, HasSubstr("of 1.5 GiB"));
    daemon.reset();
    start_daemon({"--params", path("flag"), "--set", "memory.total_budget=1G"});
    EXPECT_THAT(daemon->out(), HasSubstr("keys are read from " + path("flag")));
    EXPECT_THAT(run({"status"}).out, HasSubstr("of 1.0 GiB"));
}

TEST_F(Serve, RustLogBeatsTheFlagButNeverHidesReadiness) {
    variables = {"RUST_LOG=error"};
    start_daemon({"--log-level", "debug"});
    EXPECT_EQ(std::ranges::count(daemon->out(), '\n'), 1);
}

TEST_F(Serve, WithoutACardItSaysWhyAndLeavesProductionSizesAlone) {
    EXPECT_THAT(run(listen() + Words{"--backend", "cuda"}), exits(1, "error: "));
    start_daemon({"--test-key-seed", "1"});
    EXPECT_THAT(daemon->out(), HasSubstr("proving on the CPU"));
    EXPECT_THAT(daemon->out(), HasSubstr("test keys are allowed"));
    const engine::Result result =
        client->prove({.request = filecoin::sample(filecoin::CircuitId::parse("winning-32g"), 1)});
    EXPECT_EQ(result.outcome, engine::Outcome::failed);
    EXPECT_THAT(result.error, HasSubstr("CPU"));
}

TEST_F(Serve, WithoutACardItExitsIfItHasAProductionKey) {
    fs::create_directory(path("keys"));
    write_file(fs::path(path("keys")) / filecoin::params_file_name(filecoin::CircuitId::parse("wpost-32g")), {});
    EXPECT_THAT(run(listen() + Words{"--params", path("keys")}), exits(1, "error: "));
}

TEST_F(Serve, RefusesAListOfVeryManyProofs) {
    start_daemon({});
    const filecoin::Request request{.kind = filecoin::ProofKind::snap,
                                    .vanilla_proofs = std::vector<std::string>(70'000)};
    EXPECT_THAT([&] { client->submit({.request = request}); }, fails_with<rpc::CallError>("more than 65536 fields"));
    EXPECT_THAT([&] { client->prove({.request = request}); }, fails_with<rpc::CallError>("more than 65536 fields"));
}

TEST_F(Serve, RefusesKeysThatAreNotMainnetsUnlessAsked) {
    start_daemon({"--params", test_keys()[1]});
    EXPECT_THAT(client->prove({.request = fixture_request("wpost-2k")}).error, HasSubstr("not mainnet's"));
}

TEST_F(Serve, TcpIsOpenToTheAllowedNetworksAlone) {
    start_daemon(test_keys() + Words{"-l", "127.0.0.1:0", "--set", "daemon.allowed_networks=127.0.0.0/8"});
    EXPECT_TRUE(client->is_serving());
    start_daemon({"-l", "127.0.0.1:0", "--set", "daemon.allowed_networks=192.0.2.0/24"});
    EXPECT_THAT([&] { client->is_serving(); }, fails_with<rpc::CallError>("UNAVAILABLE"));
    EXPECT_THAT(daemon->out(), HasSubstr("refused a connection from 127.0.0.1"));
}

}  // namespace
}  // namespace cuzk::test
