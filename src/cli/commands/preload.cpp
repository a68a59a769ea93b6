#include "cli/options.hpp"
#include "cli/progress_bar.hpp"

namespace cuzk::cli {
namespace {

void preload(const Arguments& arguments) {
    const filecoin::CircuitId circuit = circuit_argument(arguments);
    ProgressBar bar;
    bar.show("waiting for the daemon");
    const engine::Preloaded key = connect(arguments).preload(circuit);
    bar.erase();
    if (key.already_loaded) return fmt::println("{} was already loaded", circuit.name());
    fmt::println("loaded {} in {:.3f} s", circuit.name(), key.time.count());
}

}  // namespace

Command preload_command() {
    return {"preload",
            "Have a daemon load a key now",
            "cuzk preload porep-32g",
            {{flag::circuit}, client_flags(), {flag::config}},
            preload};
}

}  // namespace cuzk::cli
