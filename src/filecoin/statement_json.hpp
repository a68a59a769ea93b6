// Statements as files, in the form that conformance/README.md gives.
#pragma once

#include "filecoin/statement.hpp"

namespace cuzk::filecoin {

std::string statement_to_json(const Statement& statement);

/// Commitments may be hex or CIDs. Throws InputError.
Statement statement_from_json(std::string_view text);

}  // namespace cuzk::filecoin
