#pragma once

#include <grpcpp/generic/callback_generic_service.h>

#include "engine/engine.hpp"

namespace cuzk::rpc {

/// Prove and SubmitProof. gRPC would call an ordinary handler only after the request's last byte, and so hide the time
/// that 50 MB take to arrive. Unknown methods come here too.
class ProofCalls final : public grpc::CallbackGenericService {
public:
    explicit ProofCalls(engine::Engine& engine) : engine_(engine) {}

    grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* context) override;

private:
    engine::Engine& engine_;
};

}  // namespace cuzk::rpc
