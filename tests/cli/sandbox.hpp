// Runs the real program as a user would, with every default path moved into a temporary folder and no card in sight.
#pragma once

#include <sys/types.h>

#include "server/rpc/client.hpp"
#include "support/fixtures.hpp"

namespace cuzk::test {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

/// Polls until `holds`, and throws if that takes minutes.
void wait_until(const std::string& what, const std::function<bool()>& holds);

struct Finished {
    int status;  ///< The exit status, or 128 and the signal.
    std::string out, err;
};

std::ostream& operator<<(std::ostream& stream, const Finished& finished);

/// Matches a run that ended with `status`, and has `text` on stdout if that is 0, or else on stderr.
testing::Matcher<const Finished&> exits(int status, const std::string& text = {});

/// Files, pipes or devices in place of the ones that a Process reads back.
struct Redirection {
    std::filesystem::path out{}, err{};
    std::filesystem::path in = "/dev/null";
};

/// Whether a program is on the PATH. A test that needs one skips without it, and .ci/run installs them all.
bool is_installed(const std::string& program);

/// Killed, if it still runs, when this is destroyed.
class Process {
public:
    /// `variables`, as NAME=value, are all of its environment but for the search paths.
    Process(Words command, Words variables, const Redirection& redirection = {});
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t id() const { return id_; }
    void signal(int number) const;
    bool has_ended();
    size_t threads() const;
    std::string out() const;
    std::string err() const;
    Finished wait();
    /// Repeats a signal until the process has ended.
    Finished insist(int number);

private:
    TemporaryFolder streams_;
    pid_t id_ = 0;
    std::optional<int> status_;
};

class Sandbox : public testing::Test {
protected:
    std::string path(const std::string& name) const { return folder_ / name; }
    std::string read(const std::string& name) const;
    /// Returns the path.
    std::string write(const std::string& name, std::string_view content) const;

    /// The default configuration is "cuzk.toml", and the default folder of keys is "production".
    Process start(const Words& words, const Redirection& redirection = {}) const;
    Finished run(const Words& words) const { return start(words).wait(); }

    /// The flags for a folder with the test key of wpost-2k, which is made once for all tests.
    Words test_keys() const;
    /// Whether `proof` holds for `request` under that key.
    bool holds(const filecoin::Request& request, const std::string& proof) const;

    /// Makes NAME.key, and NAME.pem for 127.0.0.1, which is its own authority. `validity` has flags of `openssl req`.
    void make_certificate(const std::string& name, const Words& validity = {"-days", "90"}) const;
    /// The flags for a daemon on TCP that has the certificate NAME, and admits those of an authority.
    Words tls_flags(const std::string& name, const std::string& authority) const;

    /// Starts a daemon on the socket "cuzk.sock", unless `words` have it listen elsewhere, and waits until it is ready.
    void start_daemon(const Words& words);

    /// Starts one that logs elsewhere, and so is asked whether it is ready.
    void start_daemon(const Words& words, const Redirection& redirection);

    std::string program = "cuzk";  ///< What `start` runs: a file beside the test program, or an absolute path.
    Words launcher;                ///< A command that runs the program, which follows as its last arguments.
    Words variables;
    std::unique_ptr<Process> daemon;
    std::string address;
    std::unique_ptr<rpc::Client> client;

    void TearDown() override;

private:
    TemporaryFolder folder_;
};

/// Far more urgent work than any test lasts. It keeps later jobs waiting until it is cancelled.
class Backlog {
public:
    explicit Backlog(const rpc::Client& client);

    void cancel();

private:
    const rpc::Client& client_;
    std::vector<std::string> jobs_;
};

/// Where a daemon says that its pages are.
int status_port(const Process& daemon);

/// The value of one line of a daemon's metrics.
double metric(const rpc::Client& client, const std::string& name);
size_t unfinished_jobs(const rpc::Client& client);

}  // namespace cuzk::test
