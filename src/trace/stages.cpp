#include "trace/stages.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

namespace cuzk::trace {
namespace {

using Spans = std::vector<const Span*>;

bool yields_to(const Span* a, const Span* b) {
    return std::tie(a->rank, a->start, b->end) < std::tie(b->rank, b->start, a->end);
}

/// Calls `visit(span or null, duration)` for each stretch of the critical path.
void walk_critical_path(const Spans& by_start, const auto& visit) {
    std::vector<Clock::time_point> moments;
    for (const Span* span : by_start) moments.insert(moments.end(), {span->start, span->end});
    std::ranges::sort(moments);

    std::priority_queue<const Span*, Spans, decltype(&yields_to)> begun(yields_to);
    auto next = by_start.begin();
    for (size_t i = 0; i + 1 < moments.size(); ++i) {
        while (next != by_start.end() && (*next)->start <= moments[i]) begun.push(*next++);
        while (!begun.empty() && begun.top()->end <= moments[i]) begun.pop();
        visit(begun.empty() ? nullptr : begun.top(), moments[i + 1] - moments[i]);
    }
}

}  // namespace

std::vector<Stage> stages(std::span<const Span> spans) {
    Spans by_start;
    for (const Span& span : spans) by_start.push_back(&span);
    std::ranges::stable_sort(by_start, {}, &Span::start);

    std::vector<Stage> found;
    const auto stage_of = [&](const Span& span) -> Stage& {
        const auto stage = std::ranges::find(found, span.name, &Stage::name);
        return stage != found.end() ? *stage : found.emplace_back(Stage{.name = span.name});
    };
    for (const Span* span : by_start) {
        if (is_frame(span->rank)) continue;
        Stage& stage = stage_of(*span);
        ++stage.count;
        stage.total += span->end - span->start;
    }

    Seconds missing{};
    walk_critical_path(by_start, [&](const Span* span, Seconds duration) {
        const bool explained = span != nullptr && !is_frame(span->rank) && span->rank != Rank::aside;
        (explained ? stage_of(*span).critical : missing) += duration;
    });
    found.push_back({std::string(unaccounted), 0, missing, missing});
    return found;
}

}  // namespace cuzk::trace
