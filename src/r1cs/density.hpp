// Which variables have a point in which part of a key. One wrong answer would shift every later point.
#pragma once

#include "r1cs/circuit.hpp"

namespace cuzk::r1cs {

Selection all_private_variables(const Circuit& circuit);

/// Those that occur on this side of some row, whether in the instance that owns them or in one that reads them.
Selection private_variables_in(const Circuit& circuit, Side side);

}  // namespace cuzk::r1cs
