// Moving field variables about under the control of little-endian index bits.
#pragma once

#include "r1cs/builder.hpp"

namespace cuzk::gadgets {

/// The 1 or 7 `siblings` with `node` inserted at `index`.
r1cs::Nums insert(r1cs::Builder& circuit, r1cs::Num node, const r1cs::Bits& index, const r1cs::Nums& siblings);

/// choices[index].
r1cs::Num select(r1cs::Builder& circuit, const r1cs::Nums& choices, const r1cs::Bits& index);

}  // namespace cuzk::gadgets
