#include "server/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "server/text.hpp"

namespace cuzk::server::log {
namespace {

std::atomic<Level> threshold = Level::info;

template <class Sink>
spdlog::logger make_logger(const std::string& pattern) {
    spdlog::logger made("cuzk", std::make_shared<Sink>());
    made.set_pattern(pattern, spdlog::pattern_time_type::utc);
    made.set_level(spdlog::level::trace);
    return made;
}

spdlog::logger& logger() {
    static spdlog::logger instance = make_logger<spdlog::sinks::stderr_sink_mt>("%l: %v");
    return instance;
}

std::optional<Level> parse_level(std::string_view text) {
    const std::string name = lower_case(text);
    if (name == "trace" || name == "debug") return Level::debug;
    if (name == "info") return Level::info;
    if (name == "warn" || name == "warning") return Level::warning;
    if (name == "error") return Level::error;
    if (name == "off") return Level::off;
    return std::nullopt;
}

}  // namespace

std::optional<Level> parse_filter(std::string_view filter) {
    std::optional<Level> chosen;
    for (std::string_view directive : split(filter, ',')) {
        if (const size_t equals = directive.find('='); equals != std::string_view::npos) {
            if (!directive.starts_with("cuzk")) continue;
            directive.remove_prefix(equals + 1);
        }
        if (const std::optional<Level> level = parse_level(directive))
            chosen = std::min(*level, chosen.value_or(*level));
    }
    return chosen;
}

void set_level(Level level) { threshold = level; }

void use_daemon_format() { logger() = make_logger<spdlog::sinks::stdout_sink_mt>("%Y-%m-%dT%T.%eZ %-7l %n: %v"); }

void write(Level level, std::string_view message) {
    constexpr std::array levels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err,
                                   spdlog::level::off};
    if (level >= threshold) logger().log(levels[static_cast<size_t>(level)], one_line(message));
}

void announce(std::string_view message) { logger().log(spdlog::level::info, one_line(message)); }

}  // namespace cuzk::server::log
