// Named spans of time: the one source of every timing that the product reports.
#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include "trace/profiler.hpp"

namespace cuzk::trace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Where spans overlap, the job is held up by the one whose rank comes last here. A frame only encloses other spans:
/// it says that the time belongs to them, and not what it was spent on.
enum class Rank : uint8_t {
    aside,  ///< Runs ahead of need, so that only waiting for it costs time.
    job_frame,
    waiting,
    host_frame,
    host,
    loading,
    device_frame,
    device,
    interruption,
};

constexpr bool is_frame(Rank rank) {
    return rank == Rank::job_frame || rank == Rank::host_frame || rank == Rank::device_frame;
}

struct Span {
    std::string name;    ///< The stage, such as "msm.h". Few names, each used many times.
    std::string detail;  ///< What varies between uses, such as "windows=12".
    std::string track;   ///< The thread or stream that did the work. Empty if it is the job's own time, like waiting.
    Clock::time_point start;
    Clock::time_point end;
    Rank rank = Rank::host;
};

/// Any thread may add to it.
class Timeline {
public:
    void add(Span span);
    std::vector<Span> spans() const;

private:
    mutable std::mutex mutex_;
    std::vector<Span> spans_;  // Guarded by mutex_.
};

/// Gives the calling thread a name, which its track and tools like `top` then show.
void name_thread(const std::string& name);
std::string thread_track();

/// A span of the calling thread that lasts as long as this object.
class Scope {
public:
    Scope(Timeline& timeline, std::string name, std::string detail = {});
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

private:
    Timeline& timeline_;
    ProfilerRange range_;
    Span span_;
};

}  // namespace cuzk::trace
