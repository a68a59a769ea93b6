#pragma once

#include <future>

#include "cli/progress_bar.hpp"
#include "engine/engine.hpp"
#include "server/devices.hpp"

namespace cuzk::cli {

/// The daemon's engine, inside a command: it loads only the keys that it is asked for, and keeps its memory.
class LocalProver {
public:
    /// The bar must outlive it.
    LocalProver(engine::Settings settings, const server::Devices& devices, ProgressBar& bar);

    /// Returns how long it took. Throws KeyError.
    trace::Seconds load_key(filecoin::CircuitId circuit);

    std::future<engine::Result> start(engine::Submission submission);

private:
    engine::Engine engine_;
};

}  // namespace cuzk::cli
