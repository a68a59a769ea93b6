#include "cli/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

namespace cuzk::cli {

void ProgressBar::show(std::string_view label, uint64_t done, uint64_t total) {
    if (total == 0) return draw(std::string(label));
    constexpr uint64_t width = 30;
    done = std::min(done, total);
    draw(fmt::format("{} [{:<{}}] {:3}%", label, std::string(width * done / total, '#'), width, 100 * done / total));
}

trace::Progress ProgressBar::track(const std::string& label) {
    show(label);
    return [this, label](uint64_t done, uint64_t total) { show(label, done, total); };
}

void ProgressBar::draw(std::string line) {
    const std::scoped_lock lock(mutex_);
    if (line == shown_ || isatty(STDERR_FILENO) == 0) return;
    shown_ = std::move(line);
    // The cursor goes back to the start, so that a log line takes the bar's place.
    static_cast<void>(std::fprintf(stderr, "\r\x1b[K%s\r", shown_.c_str()));
}

}  // namespace cuzk::cli
