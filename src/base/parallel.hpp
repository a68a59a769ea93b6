// Loops over all cores.
#pragma once

#include <cstddef>
#include <functional>

namespace cuzk {

/// Calls `body(begin, end)` on consecutive pieces of [0, count), each `grain` long but for the last.
/// If pieces throw, the exception of the earliest one is rethrown, so errors do not depend on timing.
void parallel_pieces(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body);

/// Calls `body(i)` for each i in [0, count), `grain` of them to a task.
template <class Body>
void parallel_for(size_t count, size_t grain, const Body& body) {
    parallel_pieces(count, grain, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) body(i);
    });
}

/// How many threads the loops use.
size_t thread_count();

/// Limits the loops to `count` threads for the rest of the process; 0 lifts the limit.
void limit_threads(size_t count);

}  // namespace cuzk
