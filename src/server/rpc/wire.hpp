// Requests as bytes. Protobuf gives every list item and unknown field tens of bytes, so a message of millions of empty
// ones would take gigabytes to parse. They are counted first.
#pragma once

#include <grpcpp/support/byte_buffer.h>

#include "cuzk/v1/proving.pb.h"

namespace cuzk::rpc {

/// These empty `bytes`, and throw InputError.
void parse(grpc::ByteBuffer& bytes, v1::SubmitProofRequest& request);
void parse(grpc::ByteBuffer& bytes, v1::ProveRequest& request);

grpc::ByteBuffer serialized(const google::protobuf::Message& message);

}  // namespace cuzk::rpc
