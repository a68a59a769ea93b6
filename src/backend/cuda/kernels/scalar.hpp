// Scalars as an MSM reads them.
#pragma once

#include "backend/cuda/kernels/field.hpp"

namespace cuzk::gpu {

/// `count` < 32 bits of a little-endian number in memory, from bit `first`.
CUZK_INLINE uint32_t bits_of(const Limbs<8>& number, unsigned first, unsigned count) {
    const unsigned limb = first / 32;
    const uint64_t pair = number[limb] | (limb + 1 < 8 ? uint64_t{number[limb + 1]} << 32 : 0);
    return static_cast<uint32_t>(pair >> (first % 32)) & ((1U << count) - 1);
}

/// Divides 255 bits as evenly as can be, the wider windows first. A short top window would crowd all scalars into a
/// few buckets.
struct Windows {
    static constexpr unsigned total_bits = 255;
    unsigned count;

    constexpr unsigned narrow_bits() const { return total_bits / count; }
    constexpr unsigned wide_before(unsigned window) const {
        return window < total_bits % count ? window : total_bits % count;
    }
    constexpr unsigned first_bit(unsigned window) const { return window * narrow_bits() + wide_before(window); }
    constexpr unsigned bits(unsigned window) const { return first_bit(window + 1) - first_bit(window); }

    /// A window of c bits has a bucket for each digit from 1 to 2^(c-1): one unit of buckets, or two if it is wide.
    constexpr uint32_t unit() const { return 1U << (narrow_bits() - 1); }
    constexpr uint32_t first_unit(unsigned window) const { return window + wide_before(window); }
    constexpr uint32_t first_bucket(unsigned window) const { return first_unit(window) * unit(); }
    constexpr uint32_t buckets() const { return first_bucket(count); }
};

/// The integer of least magnitude that is congruent to a scalar: 254 bits, a zero, and the sign.
struct alignas(16) SignedScalar {
    Limbs<8> limbs;

    CUZK_INLINE static SignedScalar of(const Fr& scalar) {
        const Limbs<8> plus = scalar.integer();
        Limbs<8> minus = ScalarModulus::value();
        Fr::subtract(minus, plus);
        Limbs<8> difference = minus;
        const bool negative = Fr::subtract(difference, plus) != 0;
        minus[7] |= 1U << 31;
        SignedScalar result{};
        CUZK_UNROLL
        for (unsigned i = 0; i < 8; ++i) result.limbs[i] = negative ? minus[i] : plus[i];
        return result;
    }

    /// Booth's recoding, in which a window's top bit counts negatively and again, doubled, in the window above.
    /// So each digit stands alone, and lies in [-2^(c-1), 2^(c-1)].
    CUZK_INLINE int32_t digit(const Windows& windows, unsigned window) const {
        const unsigned first = windows.first_bit(window);
        const unsigned bits = windows.bits(window);
        const uint32_t field = bits_of(limbs, first, bits);
        const uint32_t from_below = first == 0 ? 0 : bits_of(limbs, first - 1, 1);
        const auto value = static_cast<int32_t>(field + from_below - (field >> (bits - 1) << bits));
        return limbs[7] >> 31 != 0 ? -value : value;
    }
};

/// Turns field elements into signed scalars, in place.
struct SignScalars {
    static constexpr unsigned blocks_per_multiprocessor = 8;
    Fr* values;

    CUZK_INLINE void operator()(size_t i) const { values[i].limbs = SignedScalar::of(values[i]).limbs; }
};

}  // namespace cuzk::gpu
