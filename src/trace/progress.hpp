#pragma once

#include <cstdint>
#include <functional>

namespace cuzk::trace {

/// Told now and then that `done` of `total` units of some long work are finished. It may throw to stop the work.
using Progress = std::function<void(uint64_t done, uint64_t total)>;

inline void ignore_progress(uint64_t /*done*/, uint64_t /*total*/) {}

}  // namespace cuzk::trace
