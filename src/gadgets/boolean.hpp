// Logic on bits, inside a template. Constants fold away and negation is free. Mainnet's keys depend on which operand
// goes on which side of a row, and on which constant is tried first.
#pragma once

#include "r1cs/recorder.hpp"

namespace cuzk::gadgets {

/// A row (1 - x)·x = 0 for each bit.
void enforce_boolean(r1cs::Recorder& recorder, const r1cs::Bits& bits);

/// Σ 2^i·bits[i].
r1cs::Combination as_number(const r1cs::Bits& bits);

r1cs::Bit bit_xor(r1cs::Recorder& recorder, r1cs::Bit x, r1cs::Bit y);
r1cs::Bit bit_and(r1cs::Recorder& recorder, r1cs::Bit x, r1cs::Bit y);
/// x ? y : z.
r1cs::Bit bit_choice(r1cs::Recorder& recorder, r1cs::Bit x, r1cs::Bit y, r1cs::Bit z);
r1cs::Bit bit_majority(r1cs::Recorder& recorder, r1cs::Bit x, r1cs::Bit y, r1cs::Bit z);

}  // namespace cuzk::gadgets
