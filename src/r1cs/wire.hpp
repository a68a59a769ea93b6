// Variables, and the values that gadgets pass to each other.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

namespace cuzk::r1cs {

/// A variable is known to be a bit or a field element, and each kind is numbered apart. Inside a template the number
/// is a place in the template's frame; in a circuit it is a slot of the witness. Bit 0 is always the constant one.
struct Var {
    static constexpr uint32_t field_flag = 1U << 31;
    uint32_t code = 0;

    static constexpr Var one() { return {}; }
    static constexpr Var bit(uint32_t index) { return {index}; }
    static constexpr Var field(uint32_t index) { return {index | field_flag}; }

    constexpr bool is_field() const { return (code & field_flag) != 0; }
    constexpr uint32_t index() const { return code & ~field_flag; }
    constexpr Var operator+(uint32_t offset) const { return {code + offset}; }
    constexpr bool operator==(const Var& other) const { return code == other.code; }
    constexpr auto operator<=>(const Var& other) const { return code <=> other.code; }
};

/// A bit variable or its negation, which costs no constraint. The default is the constant false.
struct Bit {
    Var var = Var::one();
    bool negated = true;

    static constexpr Bit constant(bool value) { return {Var::one(), !value}; }
    static constexpr Bit of(Var var) { return {var, false}; }

    constexpr bool is_constant() const { return var == Var::one(); }
    constexpr bool is(bool value) const { return is_constant() && negated != value; }
    constexpr Bit operator!() const { return {var, !negated}; }
};

/// A field variable.
struct Num {
    Var var;
};

using Bits = std::vector<Bit>;
using Nums = std::vector<Num>;

inline void append(Bits& bits, std::span<const Bit> more) { bits.insert(bits.end(), more.begin(), more.end()); }

/// All that goes into a template, or comes out of it.
struct Wires {
    Bits bits{};
    Nums nums{};
};

}  // namespace cuzk::r1cs
