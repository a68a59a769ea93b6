#include "base/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <optional>

#include "base/bytes.hpp"

namespace cuzk {

void parallel_pieces(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) {
    const size_t pieces = divide_up(count, grain);
    std::mutex mutex;  // Guards `error`, and writes to `failed`.
    std::exception_ptr error;
    std::atomic<size_t> failed = pieces;
    tbb::parallel_for(size_t{0}, pieces, [&](size_t piece) {
        if (piece > failed) return;
        try {
            body(piece * grain, std::min(count, (piece + 1) * grain));
        } catch (...) {
            const std::scoped_lock lock(mutex);
            if (piece < failed) {
                failed = piece;
                error = std::current_exception();
            }
        }
    });
    if (error) std::rethrow_exception(error);
}

size_t thread_count() { return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism); }

void limit_threads(size_t count) {
    static std::optional<tbb::global_control> limit;
    limit.reset();
    if (count != 0) limit.emplace(tbb::global_control::max_allowed_parallelism, count);
}

}  // namespace cuzk
