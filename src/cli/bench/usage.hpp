// What this process uses of the host.
#pragma once

#include <atomic>
#include <thread>

#include "trace/timeline.hpp"

namespace cuzk::cli {

/// User and system time of all threads, since the start.
trace::Seconds cpu_time();

/// The most resident memory since this was made.
class PeakMemory {
public:
    PeakMemory();

    uint64_t bytes() const;

private:
    // For kernels and sandboxes that cannot reset their own high-water mark.
    std::atomic<uint64_t> sampled_ = 0;
    std::jthread sampler_;
};

}  // namespace cuzk::cli
