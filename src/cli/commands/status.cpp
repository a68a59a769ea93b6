#include <google/protobuf/util/json_util.h>

#include "cli/options.hpp"
#include "cuzk/v1/proving.pb.h"

namespace cuzk::cli {
namespace {

constexpr Flag json{"--json", "", "Print the GetStatusResponse in protobuf's JSON form"};

void print_json(const v1::GetStatusResponse& status) {
    google::protobuf::util::JsonPrintOptions options;
    options.add_whitespace = options.preserve_proto_field_names = options.always_print_fields_with_no_presence = true;
    std::string text;
    invariant(google::protobuf::util::MessageToJsonString(status, &text, options).ok(), "a status has a JSON form");
    fmt::print("{}", text);
}

void print_device(const v1::GPUStatus& gpu) {
    fmt::print("device:  {} {}", gpu.ordinal(), gpu.name());
    if (gpu.vram_total_bytes() != 0) {
        fmt::print(", {} free of {}", format_size(gpu.vram_free_bytes()), format_size(gpu.vram_total_bytes()));
    }
    const bool idle = gpu.current_proof_kind().empty();
    fmt::println(", {}",
                 idle ? "idle" : fmt::format("on {} {}", gpu.current_proof_kind(), quote(gpu.current_job_id())));
}

void show_status(const Arguments& arguments) {
    const rpc::Client daemon = connect(arguments);
    const v1::GetStatusResponse status = daemon.status();
    if (arguments.has(json)) return print_json(status);

    fmt::println("daemon:  {}, up {} s", daemon.is_serving() ? "serving" : "stopping", status.uptime_seconds());
    fmt::println("proofs:  {} completed, {} failed", status.total_proofs_completed(), status.total_proofs_failed());
    fmt::println("memory:  {} of {}", format_size(status.pinned_memory_bytes()),
                 format_size(status.pinned_memory_limit_bytes()));
    for (const v1::GPUStatus& gpu : status.gpus()) print_device(gpu);
    for (const v1::SRSStatus& key : status.loaded_srs()) {
        fmt::println("key:     {}, {}, {}, {} using it", key.circuit_id(), v1::SRSStatus::Tier_Name(key.tier()),
                     format_size(key.size_bytes()), key.ref_count());
    }
    for (const v1::QueueStatus& queue : status.queues()) {
        fmt::println("queue:   {}, {} pending, {} running", queue.proof_kind(), queue.pending(), queue.in_progress());
    }
}

}  // namespace

Command status_command() {
    return {"status",
            "Show a daemon's devices, keys and queues",
            "cuzk status --addr unix:///run/curio/cuzk.sock",
            {client_flags(), {json, flag::config}},
            show_status};
}

}  // namespace cuzk::cli
