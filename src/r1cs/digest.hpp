#pragma once

#include "r1cs/circuit.hpp"
#include "trace/progress.hpp"

namespace cuzk::r1cs {

/// A hash of every coefficient, in order, and of the densities of a and b. Two circuits with one digest take the same
/// keys. conformance/README.md defines it, and that tool computes it over the reference's circuits.
Bytes32 digest(const Circuit& circuit, const trace::Progress& progress = trace::ignore_progress);

}  // namespace cuzk::r1cs
