#include "cli/options.hpp"

namespace cuzk::cli {

Command metrics_command() {
    return {"metrics",
            "Print a daemon's metrics in Prometheus's text format",
            "cuzk metrics --addr 127.0.0.1:9820",
            {client_flags(), {flag::config}},
            [](const Arguments& arguments) { fmt::print("{}", connect(arguments).metrics()); }};
}

}  // namespace cuzk::cli
