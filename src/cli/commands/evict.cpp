#include "cli/options.hpp"

namespace cuzk::cli {
namespace {

void evict(const Arguments& arguments) {
    const filecoin::CircuitId circuit = circuit_argument(arguments);
    const engine::Evicted key = connect(arguments).evict(circuit);
    if (!key.was_loaded) return fmt::println("{} was not loaded", circuit.name());
    fmt::println("evicted {}, freeing {}", circuit.name(), format_size(key.freed_bytes));
}

}  // namespace

Command evict_command() {
    return {"evict",
            "Have a daemon unload a key that no job is using",
            "cuzk evict snap-32g",
            {{flag::circuit}, client_flags(), {flag::config}},
            evict};
}

}  // namespace cuzk::cli
