#pragma once

#include <chrono>
#include <optional>

#include "filecoin/circuit_id.hpp"

namespace cuzk::cli {

/// One part of a mixed load: some callers, each sending jobs of one circuit, one after another.
struct Stream {
    filecoin::CircuitId circuit;
    std::optional<uint64_t> count{};    ///< Jobs in all. If empty, the command's default.
    bool background = false;            ///< It has no count, but lasts as long as the other streams.
    uint64_t queued = 1;                ///< How many callers, and so jobs in flight.
    std::chrono::milliseconds pause{};  ///< The mean of a random wait before each job.
    uint64_t cancel_percent = 0;        ///< The share of jobs that are given up at a random moment.

    /// From "ID[,count=N][,background][,queued=N][,pause=TIME][,cancel=PERCENT]". Throws InputError.
    static Stream parse(std::string_view text);
};

}  // namespace cuzk::cli
