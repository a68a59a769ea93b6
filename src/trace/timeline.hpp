// Named spans of time: the one source of every timing that the product reports.
#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <vector>

namespace cuzk::trace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Span {
    std::string name;    ///< The stage, such as "msm.h". Few names, each used many times.
    std::string detail;  ///< What varies between uses, such as "windows=12".
    std::string track;   ///< The thread or card that did the work.
    Clock::time_point start;
    Clock::time_point end;
};

/// All spans of one name.
struct Stage {
    std::string name;
    size_t count = 0;
    Seconds total{};
};

/// The spans of one job. Any thread may add to it.
class Timeline {
public:
    void add(Span span);
    std::vector<Span> spans() const;
    /// In the order in which they first began. Spans overlap, so the totals may exceed the job's duration.
    std::vector<Stage> stages() const;

private:
    mutable std::mutex mutex_;
    std::vector<Span> spans_;  // Guarded by mutex_.
};

/// A span of the calling thread that lasts as long as this object.
class Scope {
public:
    Scope(Timeline& timeline, std::string name, std::string detail = {});
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

private:
    Timeline& timeline_;
    Span span_;
};

}  // namespace cuzk::trace
