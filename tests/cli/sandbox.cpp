#include "cli/sandbox.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <iostream>
#include <ranges>
#include <thread>

#include "base/file.hpp"
#include "base/text.hpp"
#include "filecoin/mainnet_keys.hpp"
#include "groth16/keys/key_file.hpp"

namespace cuzk::test {
namespace {

namespace fs = std::filesystem;

std::string contents(const fs::path& path) { return fs::exists(path) ? read_file(path, filecoin::request_limit) : ""; }

std::vector<char*> pointers_to(Words& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

/// The first line of `text` that holds `marker`, from just after it.
std::optional<std::string> rest_of_line(const std::string& text, const std::string& marker) {
    const size_t begin = text.find(marker);
    const size_t end = text.find('\n', begin + 1);
    if (begin == std::string::npos || end == std::string::npos) return std::nullopt;
    return text.substr(begin + marker.size(), end - begin - marker.size());
}

}  // namespace

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

void wait_until(const std::string& what, const std::function<bool()>& holds) {
    const auto deadline = trace::Clock::now() + std::chrono::minutes(3);
    while (!holds()) {
        if (trace::Clock::now() > deadline) throw std::runtime_error("gave up waiting until " + what);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

std::ostream& operator<<(std::ostream& stream, const Finished& finished) {
    return stream << "status " << finished.status << "\nstdout:\n" << finished.out << "stderr:\n" << finished.err;
}

testing::Matcher<const Finished&> exits(int status, const std::string& text) {
    return AllOf(testing::Field("status", &Finished::status, status),
                 testing::Field(status == 0 ? &Finished::out : &Finished::err, testing::HasSubstr(text)));
}

bool is_installed(const std::string& program) {
    return Process({"sh", "-c", "command -v " + program}, {}).wait().status == 0;
}

Process::Process(Words command, Words variables, const Redirection& redirection) {
    for (const std::string name : {"PATH", "LD_LIBRARY_PATH"}) {
        if (const auto value = environment(name.c_str())) variables.push_back(name + '=' + *value);
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const auto redirect = [&](int stream, const fs::path& path) {
        posix_spawn_file_actions_addopen(&actions, stream, path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY,
                                         0600);
    };
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, redirection.in.c_str(), O_RDONLY, 0);
    redirect(STDOUT_FILENO, redirection.out.empty() ? streams_ / "out" : redirection.out);
    redirect(STDERR_FILENO, redirection.err.empty() ? streams_ / "err" : redirection.err);
    const int error = posix_spawnp(&id_, command[0].c_str(), &actions, nullptr, pointers_to(command).data(),
                                   pointers_to(variables).data());
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + command[0]);
}

Process::~Process() {
    if (status_) return;
    signal(SIGKILL);
    waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
    if (!status_) kill(id_, number);
}

bool Process::has_ended() {
    if (int raw = 0; !status_ && waitpid(id_, &raw, WNOHANG) == id_) {
        status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
    }
    return status_.has_value();
}

size_t Process::threads() const {
    return std::distance(fs::directory_iterator("/proc/" + std::to_string(id_) + "/task"), {});
}

std::string Process::out() const { return contents(streams_ / "out"); }

std::string Process::err() const { return contents(streams_ / "err"); }

Finished Process::wait() {
    wait_until("the process ends", [&] { return has_ended(); });
    return {*status_, out(), err()};
}

Finished Process::insist(int number) {
    wait_until("the process ends", [&] {
        signal(number);
        return has_ended();
    });
    return wait();
}

std::string Sandbox::read(const std::string& name) const { return contents(path(name)); }

std::string Sandbox::write(const std::string& name, std::string_view content) const {
    write_file(path(name), as_bytes(content));
    return path(name);
}

Process Sandbox::start(const Words& words, const Redirection& redirection) const {
    const Words defaults = {"CUZK_CONFIG=" + path("cuzk.toml"), "FIL_PROOFS_PARAMETER_CACHE=" + path("production"),
                            "CUDA_VISIBLE_DEVICES="};
    return {launcher + Words{fs::read_symlink("/proc/self/exe").parent_path() / program} + words, defaults + variables,
            redirection};
}

Words Sandbox::test_keys() const {
    static const TemporaryFolder keys;
    if (fs::is_empty(keys.path())) {
        EXPECT_THAT(run({"params", "setup", "wpost-2k", "--params", keys.path()}), exits(0));
    }
    return {"--params", keys.path(), "--test-keys"};
}

bool Sandbox::holds(const filecoin::Request& request, const std::string& proof) const {
    const filecoin::Statement statement = statement_of(request);
    const auto key = groth16::read_verifying_key(fs::path(test_keys()[1]) / vk_file_name(circuit_of(statement)));
    return filecoin::verify(key, public_inputs(statement), as_bytes(proof));
}

void Sandbox::make_certificate(const std::string& name, const Words& validity) const {
    const std::string openssl = fs::exists(CUZK_OPENSSL) ? CUZK_OPENSSL : "openssl";
    const Words request = {openssl, "req", "-config", "/dev/null", "-x509", "-nodes"};
    const Words subject = {"-subj", "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1"};
    const Words key = {"-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"};
    const Words files = {"-keyout", path(name + ".key"), "-out", path(name + ".pem")};
    ASSERT_THAT(Process(request + subject + key + validity + files, {}).wait(), exits(0));
}

Words Sandbox::tls_flags(const std::string& name, const std::string& authority) const {
    return {"--set", "daemon.listen=127.0.0.1:0",
            "--set", "daemon.tls_certificate=" + path(name + ".pem"),
            "--set", "daemon.tls_key=" + path(name + ".key"),
            "--set", "daemon.tls_client_ca=" + path(authority + ".pem")};
}

void Sandbox::start_daemon(const Words& words) {
    daemon.reset(new Process(start(Words{"--set", "daemon.listen=unix://" + path("cuzk.sock")} + words)));
    const auto announced = [&] { return rest_of_line(daemon->out(), "cuzk-daemon ready, listening on "); };
    wait_until("the daemon is ready", [&] { return announced() || daemon->has_ended(); });
    if (!announced()) throw std::runtime_error("the daemon did not start: " + daemon->wait().err);
    address = *announced();
    client = std::make_unique<rpc::Client>(config::parse_address(address));
}

void Sandbox::start_daemon(const Words& words, const Redirection& redirection) {
    address = "unix://" + path("cuzk.sock");
    daemon.reset(new Process(start(Words{"--listen", address} + words, redirection)));
    wait_until("the daemon is ready",
               [&] { return run({"metrics", "--addr", address}).status == 0 || daemon->has_ended(); });
    client = std::make_unique<rpc::Client>(config::parse_address(address));
}

void Sandbox::TearDown() {
    if (HasFailure() && daemon) std::cout << "The daemon's log:\n" << daemon->out();
}

Backlog::Backlog(const rpc::Client& client) : client_(client), jobs_(200) {
    const filecoin::Request request = fixture_request("wpost-2k");
    for (std::string& job : jobs_) {
        job = client.submit({.priority = engine::Priority::critical, .request = request}).job_id;
    }
}

void Backlog::cancel() {
    for (const std::string& job : jobs_ | std::views::reverse) client_.cancel(job);
}

int status_port(const Process& daemon) {
    return std::stoi(rest_of_line(daemon.out(), "status pages are at http://127.0.0.1:").value());
}

double metric(const rpc::Client& client, const std::string& name) {
    return std::stod(rest_of_line(client.metrics(), '\n' + name + ' ').value());
}

size_t unfinished_jobs(const rpc::Client& client) {
    const std::string text = client.metrics();
    return std::stoul(rest_of_line(text, "\ncuzk_queue_depth ").value()) +
           std::stoul(rest_of_line(text, "\ncuzk_running_jobs ").value());
}

}  // namespace cuzk::test
