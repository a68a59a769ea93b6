// Traces in the JSON form of the Trace Event Format, which ui.perfetto.dev opens.
#pragma once

#include <span>

#include "trace/timeline.hpp"

namespace cuzk::trace {

struct TracedJob {
    std::string id;  ///< Any text.
    std::vector<Span> spans;
};

/// A track for each thread and stream, and one for each job's own time. Times count from the first span.
std::string perfetto_json(std::span<const TracedJob> jobs);

}  // namespace cuzk::trace
