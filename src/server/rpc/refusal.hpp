#pragma once

#include <grpcpp/support/status.h>

namespace cuzk::rpc {

/// Logs why a call is refused, and gives the status that says so.
grpc::Status refusal(const std::exception& error);

}  // namespace cuzk::rpc
