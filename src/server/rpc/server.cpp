#include "server/rpc/server.hpp"

#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log_sink_registry.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "log/log.hpp"
#include "server/gate/gate.hpp"
#include "server/rpc/proof_calls.hpp"
#include "server/rpc/services.hpp"

namespace cuzk::rpc {
namespace {

using namespace std::chrono_literals;

/// Only reflection takes a thread for each call.
constexpr int most_reflection_threads = 16;
constexpr std::chrono::seconds time_for_last_replies = 5s;

/// gRPC and protobuf would write their messages straight to stderr, and so block on a reader that has stalled.
class LibraryLog final : public absl::LogSink {
public:
    LibraryLog() {
        absl::InitializeLog();
        absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
        absl::AddLogSink(this);
    }

    void Send(const absl::LogEntry& entry) override {
        const bool is_error = entry.log_severity() >= absl::LogSeverity::kError;
        log::queue(is_error ? log::Level::warning : log::Level::debug, entry.text_message());
    }
};

void set_limits(grpc::ServerBuilder& builder) {
    // The gate applies the configured limit.
    builder.SetMaxReceiveMessageSize(static_cast<int>(filecoin::seal_request_limit));
    builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(most_reflection_threads));
    // Probing would let a caller send megabytes of each request before the gate can hold it back.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    // A caller whose machine has vanished sends nothing, and its jobs would run on. A ping finds that out.
    constexpr int minute_ms = 60'000;
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, minute_ms);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 2 * minute_ms);
    // A caller may ping as often as it likes while it waits.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
}

gate::TlsContext tls_context(server::Daemon& daemon) {
    if (daemon.config().tls.empty()) return nullptr;
    const auto identity = config::TlsIdentity::read(daemon.config().tls);
    if (identity.expiry.is_near()) log::warning("{}", identity.expiry.describe());
    daemon.monitor().watch_expiry(identity.expiry);
    return gate::server_context(identity);
}

/// Unless `daemon.listen` is set, systemd's sockets take the place of the default one.
std::vector<const server::Listener*> listeners_of(server::Daemon& daemon) {
    const config::Config& config = daemon.config();
    std::vector<const server::Listener*> listeners;
    const auto listen = [&] { listeners.push_back(&daemon.sockets().listen("grpc", config.listen, config.access)); };
    if (config.given.contains("daemon.listen")) listen();
    std::ranges::copy(daemon.sockets().take_the_rest(config.access), std::back_inserter(listeners));
    if (listeners.empty()) listen();
    return listeners;
}

}  // namespace

struct Server::Parts {
    explicit Parts(server::Daemon& daemon)
        : services(rpc::services({daemon, name_tags})),
          proof_calls({daemon, name_tags}),
          gate(daemon.intake(), name_tags, tls_context(daemon),
               [this](Descriptor caller) { serve(std::move(caller)); }),
          listeners(listeners_of(daemon)) {}

    void serve(Descriptor connection) const {
        const absl::Status status = connections->AcceptConnectedFd(connection.release());
        if (!status.ok()) throw std::runtime_error(std::string(status.message()));
    }

    gate::NameTags name_tags;
    std::vector<std::unique_ptr<grpc::Service>> services;
    ProofCalls proof_calls;
    std::unique_ptr<grpc::Server> server;
    std::unique_ptr<grpc::experimental::PassiveListener> connections;
    gate::Gate gate;
    std::vector<const server::Listener*> listeners;
    std::vector<std::jthread> accepting;
};

Server::Server(server::Daemon& daemon) : parts_(std::make_unique<Parts>(daemon)) {
    [[maybe_unused]] static const auto* const library_log = new LibraryLog;  // gRPC's threads may log until the exit.
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    for (const auto& service : parts_->services) builder.RegisterService(service.get());
    builder.RegisterCallbackGenericService(&parts_->proof_calls);
    set_limits(builder);
    builder.experimental().AddPassiveListener(grpc::InsecureServerCredentials(), parts_->connections);
    parts_->server = builder.BuildAndStart();
    if (!parts_->server) throw std::runtime_error("gRPC cannot start its server");
}

Server::~Server() {
    parts_->accepting.clear();
    const auto deadline = trace::Clock::now() + time_for_last_replies;
    while (parts_->gate.unanswered_calls() > parts_->proof_calls.held_calls() && trace::Clock::now() < deadline)
        std::this_thread::sleep_for(10ms);
    // The gate goes first, because gRPC would end the calls with CANCELLED, which tells nobody to try again.
    parts_->gate.close();
    parts_->server->Shutdown(std::chrono::system_clock::now());
}

const config::Address& Server::address() const { return parts_->listeners.front()->address(); }

void Server::accept_early() {
    for (const server::Listener* listener : parts_->listeners)
        parts_->accepting.push_back(
            listener->accept([this](Descriptor caller) { parts_->gate.admit(std::move(caller)); }));
}

void Server::start() {
    parts_->gate.open();
    if (parts_->accepting.empty()) accept_early();
}

void Server::report(const server::Readiness& readiness) {
    grpc::HealthCheckServiceInterface& health = *parts_->server->GetHealthCheckService();
    for (const filecoin::ProofKind kind : filecoin::all_kinds)
        health.SetServingStatus(std::string(name(kind)), readiness.of(kind).is_ready());
    for (const char* whole : {"cuzk.v1.ProvingEngine", ""}) health.SetServingStatus(whole, readiness.is_ready());
}

void Server::send_callers_away() {
    parts_->accepting.clear();
    parts_->gate.send_callers_away();
}

bool Server::expects_requests() const { return parts_->gate.expects_requests(); }

}  // namespace cuzk::rpc
