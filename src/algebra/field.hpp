// The fields of BLS12-381 as value types over blst. Elements are reduced and in Montgomery form.
#pragma once

#include <blst.h>

#include <cstring>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/bytes.hpp"

namespace cuzk {

/// An element of the field whose blst functions `Ops` names. The default value is zero.
template <class Ops>
struct Field {
    Ops::Raw raw{};

    Field() = default;
    explicit Field(uint64_t value) { Ops::from_integer(&raw, value); }

    static const Field& one() {
        static const Field value(1);
        return value;
    }

    bool is_zero() const { return *this == Field(); }
    friend bool operator==(const Field& a, const Field& b) { return std::memcmp(&a, &b, sizeof a) == 0; }

    Field& operator+=(const Field& other) { return Ops::add(&raw, &raw, &other.raw), *this; }
    Field& operator-=(const Field& other) { return Ops::subtract(&raw, &raw, &other.raw), *this; }
    Field& operator*=(const Field& other) { return Ops::multiply(&raw, &raw, &other.raw), *this; }
    friend Field operator+(const Field& a, const Field& b) { return apply(Ops::add, a, b); }
    friend Field operator-(const Field& a, const Field& b) { return apply(Ops::subtract, a, b); }
    friend Field operator*(const Field& a, const Field& b) { return apply(Ops::multiply, a, b); }
    Field operator-() const { return Field() - *this; }
    Field squared() const { return apply(Ops::square, *this); }
    /// Zero gives zero. Costs about a hundred products.
    Field inverse() const { return apply(Ops::invert, *this); }

    Field pow(uint64_t exponent) const {
        Field power = one();
        for (auto bit = std::bit_width(exponent); bit-- > 0;) {
            power = power.squared();
            if ((exponent >> bit & 1) != 0) power *= *this;
        }
        return power;
    }

private:
    static Field apply(auto function, const auto&... operands) {
        Field result;
        function(&result.raw, &operands.raw...);
        return result;
    }
};

namespace blst_ops {

struct Fr {
    using Raw = blst_fr;
    static constexpr auto add = blst_fr_add, subtract = blst_fr_sub, multiply = blst_fr_mul;
    static constexpr auto square = blst_fr_sqr, invert = blst_fr_inverse;
    static void from_integer(Raw* out, uint64_t value) {
        blst_fr_from_uint64(out, std::array<uint64_t, 4>{value}.data());
    }
};

struct Fp {
    using Raw = blst_fp;
    static constexpr auto add = blst_fp_add, subtract = blst_fp_sub, multiply = blst_fp_mul;
    static constexpr auto square = blst_fp_sqr, invert = blst_fp_inverse;
    static void from_integer(Raw* out, uint64_t value) {
        blst_fp_from_uint64(out, std::array<uint64_t, 6>{value}.data());
    }
};

struct Fp2 {
    using Raw = blst_fp2;
    static constexpr auto add = blst_fp2_add, subtract = blst_fp2_sub, multiply = blst_fp2_mul;
    static constexpr auto square = blst_fp2_sqr, invert = blst_fp2_inverse;
    static void from_integer(Raw* out, uint64_t value) { Fp::from_integer(&out->fp[0], value); }
};

}  // namespace blst_ops

using Fr = Field<blst_ops::Fr>;    ///< Scalars: integers modulo the 255-bit group order r.
using Fp = Field<blst_ops::Fp>;    ///< Coordinates of G1.
using Fp2 = Field<blst_ops::Fp2>;  ///< Coordinates of G2.

inline constexpr unsigned scalar_bits = 255;

/// The canonical little-endian encoding.
Bytes32 to_bytes(const Fr& value);
/// Empty unless `bytes` are 32 and encode a number below r.
std::optional<Fr> scalar_from_bytes(ByteView bytes);
/// The low 254 bits, which are always below r.
Fr truncated_scalar(Bytes32 digest);
/// Uniform among the scalars other than zero, from the operating system's randomness.
Fr random_scalar();

/// Inverts elements that are not zero, for three products each and one inversion in all.
template <class F>
void invert_all(std::span<F> values) {
    std::vector<F> before(values.size());
    F product = F::one();
    for (size_t i = 0; i < values.size(); ++i) {
        before[i] = product;
        product *= values[i];
    }
    F inverse = product.inverse();
    for (size_t i = values.size(); i-- > 0;) {
        const F value = values[i];
        values[i] = inverse * before[i];
        inverse *= value;
    }
}

}  // namespace cuzk
