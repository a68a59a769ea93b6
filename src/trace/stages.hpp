// Where a job's time went.
#pragma once

#include <span>

#include "trace/timeline.hpp"

namespace cuzk::trace {

/// The stage that is given the time which no span explains.
inline constexpr std::string_view unaccounted = "unaccounted";

/// All spans of one name.
struct Stage {
    std::string name;
    size_t count = 0;
    Seconds total{};     ///< Spans overlap, so these may add up to more than the job took.
    Seconds critical{};  ///< Its part of the critical path. These add up to just what the job took.
};

/// In the order in which they first began, and then `unaccounted`. Frames are not stages.
///
/// Each moment from the first start to the last end is on the critical path through one span: that of the highest
/// rank, and among those the innermost. If that is a frame, or there is none, the moment is unaccounted.
std::vector<Stage> stages(std::span<const Span> spans);

}  // namespace cuzk::trace
