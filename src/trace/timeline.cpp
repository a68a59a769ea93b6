#include "trace/timeline.hpp"

#include <unistd.h>

#include <algorithm>

namespace cuzk::trace {

void Timeline::add(Span span) {
    const std::scoped_lock lock(mutex_);
    spans_.push_back(std::move(span));
}

std::vector<Span> Timeline::spans() const {
    const std::scoped_lock lock(mutex_);
    return spans_;
}

std::vector<Stage> Timeline::stages() const {
    std::vector<Span> all = spans();
    std::ranges::stable_sort(all, {}, &Span::start);
    std::vector<Stage> stages;
    for (const Span& span : all) {
        auto stage = std::ranges::find(stages, span.name, &Stage::name);
        if (stage == stages.end()) stage = stages.insert(stage, Stage{.name = span.name});
        ++stage->count;
        stage->total += span.end - span.start;
    }
    return stages;
}

Scope::Scope(Timeline& timeline, std::string name, std::string detail)
    : timeline_(timeline),
      span_{std::move(name), std::move(detail), "thread " + std::to_string(gettid()), Clock::now(), {}} {}

Scope::~Scope() {
    span_.end = Clock::now();
    timeline_.add(std::move(span_));
}

}  // namespace cuzk::trace
