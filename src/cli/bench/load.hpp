// A mixed load on a running daemon.
#pragma once

#include "cli/bench/stream.hpp"
#include "server/rpc/client.hpp"

namespace cuzk::cli {

/// What a stream sends, and what came of it.
struct Traffic {
    struct Proved {
        size_t request;          ///< Which of `requests`.
        trace::Seconds latency;  ///< As the caller saw it.
        engine::Result result;
    };

    Stream stream;                            ///< With its count filled in.
    std::vector<filecoin::Request> requests;  ///< Sent in turn, each time under a new id.

    std::vector<Proved> proved{};
    uint64_t cancelled = 0;  ///< On purpose.
    uint64_t refused = 0;    ///< The queue was full.
    std::vector<std::string> failures{};
};

/// Runs all streams at once, until those with a count have ended, and returns how long that took. Which jobs are
/// cancelled, and the pauses, follow from `seed`.
trace::Seconds run_load(const rpc::Client& daemon, std::span<Traffic> load, uint64_t seed);

}  // namespace cuzk::cli
