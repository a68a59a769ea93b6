#pragma once

#include <span>

#include "cli/command.hpp"

namespace cuzk::cli {

struct Invocation {
    const Command& command;
    Arguments arguments;
};

/// `words` leave out the program's name. If they begin with no command, they are for the first one. Returns nothing
/// once it has answered --help or --version. Throws UsageError.
std::optional<Invocation> parse_command_line(std::span<const Command> commands, std::vector<std::string> words);

}  // namespace cuzk::cli
