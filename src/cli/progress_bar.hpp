#pragma once

#include <mutex>
#include <string>

#include "trace/progress.hpp"

namespace cuzk::cli {

/// One line on stderr, redrawn in place and erased at the end. It shows nothing unless stderr is a terminal.
/// Any thread may call it.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { erase(); }

    /// With a `total` of 0, shows the label alone.
    void show(std::string_view label, uint64_t done = 0, uint64_t total = 0);
    /// Shows the label now, and the bar as the work reports.
    trace::Progress track(const std::string& label);
    void erase() { draw({}); }

private:
    void draw(std::string line);

    std::mutex mutex_;
    std::string shown_;  // Guarded by mutex_.
};

}  // namespace cuzk::cli
