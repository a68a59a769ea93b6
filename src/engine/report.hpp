#pragma once

#include "engine/state.hpp"

namespace cuzk::engine {

/// All but `uptime`, `serving` and what only the hardware knows.
Status report(const State& state);

}  // namespace cuzk::engine
