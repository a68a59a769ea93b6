#include "server/rpc/client.hpp"

#include <fmt/format.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub_callback.h>
#include <grpcpp/impl/proto_utils.h>

#include <future>

#include "cuzk/v1/diagnostics.pb.h"
#include "grpc/health/v1/health.pb.h"
#include "log/log.hpp"
#include "server/rpc/messages.hpp"

namespace cuzk::rpc {
namespace {

using google::protobuf::MessageLite;

std::shared_ptr<grpc::Channel> open_channel(const config::Address& address, const config::TlsFiles& tls) {
    grpc::ChannelArguments arguments;
    // A daemon is reached directly, whatever proxy the environment names for the web.
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    // gRPC repeats only a call that no daemon has seen, as when a reload crosses it, and only if it fits this buffer.
    arguments.SetInt(GRPC_ARG_PER_RPC_RETRY_BUFFER_SIZE, static_cast<int>(filecoin::seal_request_limit));
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetMaxReceiveMessageSize(static_cast<int>(filecoin::request_limit));
    auto credentials = grpc::InsecureChannelCredentials();
    if (!tls.empty()) {
        const auto identity = config::TlsIdentity::read(tls);
        if (identity.expiry.is_near()) log::warning("{}", identity.expiry.describe());
        credentials = grpc::SslCredentials({identity.peer_authority, identity.key, identity.certificate});
    }
    return grpc::CreateCustomChannel(to_string(address), credentials, arguments);
}

/// For the calls that a daemon answers at once.
Patience briefly() { return {.deadline = std::chrono::seconds(30)}; }

}  // namespace

struct Client::Connection {
    std::string address;
    grpc::TemplatedGenericStubCallback<MessageLite, MessageLite> stub;

    template <class Reply>
    Reply call(const std::string& method, const MessageLite& request, const Patience& patience,
               std::string_view service = "cuzk.v1.ProvingEngine") {
        grpc::ClientContext context;
        if (patience.deadline) context.set_deadline(std::chrono::system_clock::now() + *patience.deadline);
        const std::stop_callback hang_up(patience.stop, [&] { context.TryCancel(); });
        const std::string path = fmt::format("/{}/{}", service, method);
        const auto ending = std::make_shared<std::promise<grpc::Status>>();
        Reply reply;
        stub.UnaryCall(&context, path, {}, &request, &reply,
                       [ending](const grpc::Status& status) { ending->set_value(status); });
        const grpc::Status status = ending->get_future().get();
        if (status.ok()) return reply;
        const std::string code = absl::StatusCodeToString(static_cast<absl::StatusCode>(status.error_code()));
        throw CallError(code, fmt::format("{}: {}: {}", address, code, status.error_message()));
    }
};

Client::Client(const config::Address& address, const config::TlsFiles& tls)
    : connection_(new Connection{to_string(address), decltype(Connection::stub)(open_channel(address, tls))}) {}

Client::~Client() = default;

engine::Result Client::prove(engine::Submission submission, const Patience& patience) const {
    v1::ProveRequest request;
    *request.mutable_submit() = to_message(std::move(submission));
    return from_message(connection_->call<v1::ProveResponse>("Prove", request, patience).result());
}

engine::Receipt Client::submit(engine::Submission submission) const {
    const auto reply = connection_->call<v1::SubmitProofResponse>("SubmitProof", to_message(std::move(submission)), {});
    return {.job_id = reply.job_id(), .queue_position = reply.queue_position()};
}

engine::Result Client::await(const std::string& job_id, std::chrono::milliseconds timeout) const {
    v1::AwaitProofRequest request;
    request.set_job_id(job_id);
    request.set_timeout_ms(timeout.count());
    return from_message(connection_->call<v1::AwaitProofResponse>("AwaitProof", request, {}));
}

bool Client::cancel(const std::string& job_id) const {
    v1::CancelProofRequest request;
    request.set_job_id(job_id);
    return connection_->call<v1::CancelProofResponse>("CancelProof", request, briefly()).was_running();
}

engine::Preloaded Client::preload(filecoin::CircuitId circuit) const {
    v1::PreloadSrsRequest request;
    request.set_circuit_id(circuit.name());
    const auto reply = connection_->call<v1::PreloadSrsResponse>("PreloadSRS", request, {});
    return {.already_loaded = reply.already_loaded(), .time = std::chrono::milliseconds(reply.load_time_ms())};
}

engine::Evicted Client::evict(filecoin::CircuitId circuit) const {
    v1::EvictSrsRequest request;
    request.set_circuit_id(circuit.name());
    const auto reply = connection_->call<v1::EvictSrsResponse>("EvictSRS", request, briefly());
    return {.was_loaded = reply.was_loaded(), .freed_bytes = reply.freed_bytes()};
}

v1::GetStatusResponse Client::status() const {
    return connection_->call<v1::GetStatusResponse>("GetStatus", v1::GetStatusRequest(), briefly());
}

std::string Client::metrics() const {
    return connection_->call<v1::GetMetricsResponse>("GetMetrics", v1::GetMetricsRequest(), briefly())
        .prometheus_text();
}

std::vector<std::string> Client::jobs() const {
    const auto reply =
        connection_->call<v1::ListJobsResponse>("ListJobs", v1::ListJobsRequest(), briefly(), "cuzk.v1.Diagnostics");
    return {reply.records().begin(), reply.records().end()};
}

std::string Client::trace(const std::string& job_id) const {
    v1::GetTraceRequest request;
    request.set_job_id(job_id);
    return connection_->call<v1::GetTraceResponse>("GetTrace", request, briefly(), "cuzk.v1.Diagnostics").json();
}

server::Readiness Client::readiness() const {
    const auto reply = connection_->call<v1::GetReadinessResponse>("GetReadiness", v1::GetReadinessRequest(), briefly(),
                                                                   "cuzk.v1.Diagnostics");
    server::Readiness readiness{.obstacle = reply.obstacle()};
    for (const filecoin::ProofKind kind : filecoin::all_kinds) {
        const auto found = std::ranges::find(reply.kinds(), name(kind), &v1::GetReadinessResponse::Kind::name);
        if (found != reply.kinds().end())
            readiness.kinds[static_cast<size_t>(kind)] = {found->served(), found->obstacle()};
    }
    return readiness;
}

bool Client::is_serving(const std::string& service) const {
    using Reply = grpc::health::v1::HealthCheckResponse;
    grpc::health::v1::HealthCheckRequest request;
    request.set_service(service);
    return connection_->call<Reply>("Check", request, briefly(), "grpc.health.v1.Health").status() == Reply::SERVING;
}

}  // namespace cuzk::rpc
