// Field variables: arithmetic, public inputs, and conversion to and from little-endian bits.
#pragma once

#include "r1cs/builder.hpp"

namespace cuzk::gadgets {

/// The row a·1 = b.
void enforce_equal(r1cs::Builder& circuit, r1cs::Num a, r1cs::Num b);

r1cs::Num add(r1cs::Builder& circuit, const r1cs::Nums& terms);
r1cs::Num multiply(r1cs::Builder& circuit, r1cs::Num a, r1cs::Num b);
r1cs::Num multiply(r1cs::Builder& circuit, r1cs::Num a, r1cs::Bit b);
/// factor·x + offset.
r1cs::Num scale_and_shift(r1cs::Builder& circuit, r1cs::Num x, uint64_t factor, uint64_t offset);

/// An advised variable, and a public input that equals it.
r1cs::Num advised_public(r1cs::Builder& circuit);
/// The low bits of one advised value.
r1cs::Bits advised_bits(r1cs::Builder& circuit, uint32_t count);

/// At most 254 bits as a number, private or public.
r1cs::Num pack(r1cs::Builder& circuit, const r1cs::Bits& bits);
void pack_public(r1cs::Builder& circuit, const r1cs::Bits& bits);

/// Mainnet's circuits tie bits to their number in two ways.
enum class UnpackRow : uint8_t {
    difference,  ///< 0·0 = bits - number.
    product,     ///< bits·1 = number.
};

r1cs::Bits unpack(r1cs::Builder& circuit, r1cs::Num num, UnpackRow row, uint32_t count = scalar_bits);

}  // namespace cuzk::gadgets
