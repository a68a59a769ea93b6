#include "trace/timeline.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <array>

namespace cuzk::trace {
namespace {

/// The most that Linux keeps of a thread's name.
constexpr size_t longest_name = 15;

}  // namespace

void Timeline::add(Span span) {
    const std::scoped_lock lock(mutex_);
    spans_.push_back(std::move(span));
}

std::vector<Span> Timeline::spans() const {
    const std::scoped_lock lock(mutex_);
    return spans_;
}

void name_thread(const std::string& name) { pthread_setname_np(pthread_self(), name.substr(0, longest_name).c_str()); }

std::string thread_track() {
    std::array<char, longest_name + 1> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    return fmt::format("{} (thread {})", name.data(), gettid());
}

Scope::Scope(Timeline& timeline, std::string name, std::string detail)
    : timeline_(timeline), range_(name), span_{std::move(name), std::move(detail), thread_track(), Clock::now(), {}} {}

Scope::~Scope() {
    span_.end = Clock::now();
    timeline_.add(std::move(span_));
}

}  // namespace cuzk::trace
