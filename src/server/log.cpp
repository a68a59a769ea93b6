#include "server/log.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "server/line_writer.hpp"
#include "server/text.hpp"

namespace cuzk::server::log {
namespace {

std::atomic<Level> threshold = Level::info;

LineWriter* daemon_log = nullptr;

void emit(Level level, std::string_view message) {
    const std::string_view name = std::array{"debug", "info", "warning", "error"}.at(static_cast<size_t>(level));
    if (daemon_log == nullptr) {
        static_cast<void>(std::fputs(fmt::format("{}: {}\n", name, one_line(message)).c_str(), stderr));
        return;
    }
    const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
    daemon_log->write(fmt::format("{:%FT%T}Z {:7} cuzk: {}\n", now, name, one_line(message)));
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

void use_daemon_format() { daemon_log = &LineWriter::start(STDOUT_FILENO); }

void write(Level level, std::string_view message) {
    if (level >= threshold) emit(level, message);
}

void announce(std::string_view message) { emit(Level::info, message); }

}  // namespace cuzk::server::log
