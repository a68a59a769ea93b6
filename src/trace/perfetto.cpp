#include "trace/perfetto.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

namespace cuzk::trace {
namespace {

using Json = nlohmann::json;

struct Slice {
    const TracedJob* job;
    const Span* span;
};

/// The format wants the spans of one thread to nest. Those of a track that do not are given further lanes.
class Lanes {
public:
    /// Spans must come by their start, the outer ones first.
    size_t place(const Span& span) {
        for (size_t lane = 0;; ++lane) {
            if (lane == open_.size()) open_.emplace_back();
            std::vector<Clock::time_point>& ends = open_[lane];
            while (!ends.empty() && ends.back() <= span.start) ends.pop_back();
            if (!ends.empty() && ends.back() < span.end) continue;
            ends.push_back(span.end);
            return lane;
        }
    }

private:
    std::vector<std::vector<Clock::time_point>> open_;
};

std::vector<Slice> by_start(std::span<const TracedJob> jobs) {
    std::vector<Slice> slices;
    for (const TracedJob& job : jobs) {
        for (const Span& span : job.spans) slices.push_back({&job, &span});
    }
    std::ranges::stable_sort(slices, [](const Slice& a, const Slice& b) {
        return std::tie(a.span->start, b.span->end, a.span->rank) < std::tie(b.span->start, a.span->end, b.span->rank);
    });
    return slices;
}

double microseconds(Clock::duration duration) { return std::chrono::duration<double, std::micro>(duration).count(); }

}  // namespace

std::string perfetto_json(std::span<const TracedJob> jobs) {
    std::string text = R"({"displayTimeUnit":"ms","traceEvents":[)";
    auto add = [&, separator = "\n"](Json event) mutable {
        event["pid"] = 1;
        text += std::exchange(separator, ",\n") + event.dump(-1, ' ', false, Json::error_handler_t::replace);
    };
    add({{"ph", "M"}, {"name", "process_name"}, {"args", {{"name", "cuzk"}}}});

    const std::vector<Slice> slices = by_start(jobs);
    std::map<std::string, Lanes> tracks;
    std::map<std::pair<std::string, size_t>, size_t> threads;
    for (const auto& [job, span] : slices) {
        const std::string track = span->track.empty() ? "job " + job->id : span->track;
        const size_t lane = tracks[track].place(*span);
        const auto [thread, is_new] = threads.try_emplace({track, lane}, threads.size() + 2);
        if (is_new) {
            const std::string name = lane == 0 ? track : fmt::format("{}, lane {}", track, lane + 1);
            add({{"ph", "M"}, {"tid", thread->second}, {"name", "thread_name"}, {"args", {{"name", name}}}});
        }
        add({{"ph", "X"},
             {"tid", thread->second},
             {"name", span->name},
             {"ts", microseconds(span->start - slices.front().span->start)},
             {"dur", microseconds(span->end - span->start)},
             {"args", {{"job", job->id}, {"detail", span->detail}}}});
    }
    return text + "\n]}\n";
}

}  // namespace cuzk::trace
