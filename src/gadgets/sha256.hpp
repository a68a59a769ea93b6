// SHA-256 in a circuit, a template for each compression. Messages are bits in the standard's order: the most
// significant of each byte first.
#pragma once

#include "r1cs/builder.hpp"

namespace cuzk::gadgets {

/// The 32 little-endian bytes of a variable, as message bits.
r1cs::Bits message_bits(r1cs::Builder& circuit, r1cs::Num num);

/// A constant big-endian integer, as message bits.
r1cs::Bits constant_bits(uint64_t value, unsigned width);

/// The digest read as a little-endian number, less its top two bits: the twin of `truncated_scalar(sha256(...))`.
r1cs::Num sha256_scalar(r1cs::Builder& circuit, r1cs::Bits message);

}  // namespace cuzk::gadgets
