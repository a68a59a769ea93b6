// Mutual TLS with a real daemon: whom it lets in, and what it says of certificates that expire.
#include "cli/sandbox.hpp"

namespace cuzk::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Tls : public Sandbox {
protected:
    void SetUp() override {
        make_certificate("daemon");
        make_certificate("friend");
        make_certificate("old", {"-not_before", "20000101000000Z", "-not_after", "20010203040500Z"});
    }

    Finished call_as(const std::string& name, const Words& command) const {
        return run(command + Words{"--addr", address, "--tls-certificate", path(name + ".pem"), "--tls-key",
                                   path(name + ".key"), "--tls-ca", path("daemon.pem")});
    }

    Finished check(const std::string& name, const std::string& authority) const {
        return run(Words{"config", "check"} + tls_flags(name, authority));
    }

    std::string old_has_expired() const { return path("old.pem") + " expired on 2001-02-03 at 04:05 UTC"; }
};

TEST_F(Tls, ADaemonDoesNotStartWithUnusableFiles) {
    const auto run_with = [&](const std::string& setting) {
        return run(tls_flags("daemon", "friend") + Words{"--set", "daemon." + setting});
    };
    EXPECT_THAT(run_with("tls_key="), exits(1, "needs all three"));
    EXPECT_THAT(run_with("tls_key=" + path("friend.key")), exits(1, "is not the key of"));
    EXPECT_THAT(run_with("tls_key=" + path("daemon.pem")), exits(1, "holds no unencrypted private key"));
    EXPECT_THAT(run_with("tls_client_ca=" + path("friend.key")), exits(1, "friend.key holds no certificate"));
}

TEST_F(Tls, LetsInOnlyTheClientsOfItsAuthority) {
    make_certificate("stranger");
    start_daemon(test_keys() + tls_flags("daemon", "friend") + Words{"--set", "access.watch=cert:friend"});
    EXPECT_THAT(call_as("friend", {"status"}), exits(0, "serving"));
    EXPECT_THAT(call_as("friend", {"cancel", "any"}), exits(1, "\"cert:friend\" may not cancel jobs"));
    EXPECT_THAT(call_as("stranger", {"status"}), exits(1, "UNAVAILABLE"));
    EXPECT_THAT(run({"status", "--addr", address}), exits(1, "UNAVAILABLE"));
    EXPECT_THAT(daemon->out(), Not(HasSubstr("expire")));
}

TEST_F(Tls, TheCheckNamesWhicheverFileExpiresFirst) {
    make_certificate("soon", {"-days", "29"});
    write("both.pem", read("old.pem") + read("friend.pem"));
    EXPECT_THAT(check("daemon", "both"), exits(0, "expires on"));
    EXPECT_THAT(check("daemon", "both").out, Not(HasSubstr("Renew")));
    for (const Finished& near : {check("soon", "friend"), check("daemon", "soon")})
        EXPECT_THAT(near, testing::AllOf(exits(0, "soon.pem expires on"), exits(0, "Renew")));
    for (const Finished& late : {check("old", "friend"), check("daemon", "old")}) {
        EXPECT_EQ(late.status, 1);
        EXPECT_THAT(late.out, HasSubstr(old_has_expired()));
    }
}

TEST_F(Tls, BothEndsSayThatACertificateHasExpired) {
    start_daemon(tls_flags("daemon", "old"));
    EXPECT_THAT(daemon->out(), HasSubstr(old_has_expired()));
    EXPECT_THAT(call_as("old", {"status"}), exits(1, old_has_expired()));
}

}  // namespace
}  // namespace cuzk::test
