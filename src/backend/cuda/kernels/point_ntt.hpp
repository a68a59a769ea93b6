// Products of scalars and arbitrary points of G1, and the butterflies of a transform over such points.
#pragma once

#include "backend/cuda/kernels/point.hpp"
#include "backend/cuda/kernels/scalar.hpp"

namespace cuzk::gpu {

__extension__ using Wide = unsigned __int128;

/// A scalar as low + λ·high, with halves below 2^127 in magnitude. Since λ·(x, y) = (β·x, y), the two share their
/// doublings.
struct SplitScalar {
    /// z² - 1 for the curve's parameter z. It is a cube root of one, and r = λ² + λ + 1.
    CUZK_INLINE static constexpr Wide lambda() { return Wide{0xd201000000010000} * 0xd201000000010000 - 1; }
    static constexpr unsigned digits = 32;
    static constexpr int largest_digit = 8;

    /// Each has 8 added to every hexadecimal digit, so that digits from -8 to 7 need no carries.
    Wide low, high;

    CUZK_INLINE static SplitScalar of(const Fr& scalar) {
        Limbs<8> magnitude = SignedScalar::of(scalar).limbs;
        const bool negative = magnitude[7] >> 31 != 0;
        magnitude[7] &= ~(1U << 31);

        // Long division. The quotient comes in as the low half of the dividend goes out.
        Wide quotient = 0;
        Wide rest = 0;
        CUZK_UNROLL
        for (unsigned i = 0; i < 4; ++i) {
            quotient |= Wide{magnitude[i]} << 32 * i;
            rest |= Wide{magnitude[4 + i]} << 32 * i;
        }
        CUZK_KEEP_ROLLED
        for (unsigned bit = 0; bit < 128; ++bit) {
            const bool overflows = rest >> 127 != 0;
            rest = rest << 1 | quotient >> 127;
            const bool fits = overflows || rest >= lambda();
            rest -= fits ? lambda() : 0;
            quotient = quotient << 1 | (fits ? 1 : 0);
        }
        if (rest > lambda() / 2) {
            rest -= lambda();
            ++quotient;
        }
        constexpr Wide eights = ~Wide{0} / 15 * 8;
        return {negative ? eights - rest : eights + rest, negative ? eights - quotient : eights + quotient};
    }

    /// The leading digits of low and high in turn.
    CUZK_INLINE int next_digit() {
        const Wide taken = low;
        low = high;
        high = taken << 4;
        return static_cast<int>(taken >> 124) - largest_digit;
    }
};

/// Butterflies pair the elements whose indices differ in one bit.
struct Pairing {
    unsigned bit;

    /// With this bit, the low elements are simply the first ones.
    static constexpr unsigned none = 31;
    constexpr size_t low(size_t pair) const { return pair + (pair >> bit << bit); }
    constexpr size_t distance() const { return size_t{1} << bit; }
};

/// A thread for each low element of `points` lists its multiples from 1 to 8, `count` places apart.
struct ListMultiples {
    static constexpr unsigned blocks_per_multiprocessor = Xyzz<Fp>::blocks_per_multiprocessor;
    const Affine<Fp>* points;
    Pairing pairing;
    size_t count;
    Xyzz<Fp>* multiples;

    CUZK_INLINE void operator()(size_t i) const {
        Xyzz<Fp> sum{};
        CUZK_KEEP_ROLLED
        for (size_t k = 0; k < SplitScalar::largest_digit; ++k) {
            sum.add(Affine<Fp>(points[pairing.low(i)]));
            multiples[k * count + i] = sum;
        }
    }
};

/// A thread for each point multiplies it by a scalar, for about 1,500 products of coordinates.
struct MultiplyPoints {
    static constexpr unsigned blocks_per_multiprocessor = Xyzz<Fp>::blocks_per_multiprocessor;
    const Affine<Fp>* multiples;  ///< As ListMultiples lays them out.
    size_t count;
    const Fr* scalars;
    unsigned sharing_bits;  ///< Runs of 2^this points have one scalar.
    Fp beta;
    Xyzz<Fp>* products;

    CUZK_INLINE void operator()(size_t i) const {
        SplitScalar scalar = SplitScalar::of(scalars[i >> sharing_bits]);
        Xyzz<Fp> sum{};
        CUZK_KEEP_ROLLED
        for (unsigned step = 0; step < 2 * SplitScalar::digits; ++step) {
            const bool is_high = step % 2 != 0;
            if (!is_high && !sum.is_infinity()) times_sixteen(sum);
            const int digit = scalar.next_digit();
            if (digit == 0) continue;
            Affine<Fp> term = multiples[static_cast<size_t>((digit < 0 ? -digit : digit) - 1) * count + i];
            if (is_high) term.x = call_product(term.x, beta);
            if (digit < 0) term.y = -term.y;
            sum.add(term);
        }
        products[i] = sum;
    }

private:
    /// Each doubling scales z by 2y, and zz and zzz are brought up to date only once.
    CUZK_INLINE static void times_sixteen(Xyzz<Fp>& point) {
        auto& [x, y, zz, zzz] = point;
        Fp scale = Fp::one();
        CUZK_KEEP_ROLLED
        for (unsigned i = 0; i < 4; ++i) {
            scale = i == 0 ? y + y : scale * (y + y);
            const Fp yy = y.squared();
            const Fp two_yy = yy + yy;
            const Fp four_yy = two_yy + two_yy;
            const Fp s = x * four_yy;
            const Fp xx = x.squared();
            const Fp m = xx + xx + xx;
            x = m.squared() - s - s;
            y = sum_of_products(m, s - x, -two_yy, four_yy);
        }
        const Fp square = call_product(scale, scale);
        zz = call_product(zz, square);
        zzz = call_product(call_product(zzz, square), scale);
    }
};

/// Two threads for each pair add its product to its low point, and subtract it.
struct PointButterflies {
    static constexpr unsigned blocks_per_multiprocessor = Xyzz<Fp>::blocks_per_multiprocessor;
    const Affine<Fp>* points;
    Pairing pairing;
    const Xyzz<Fp>* products;
    Xyzz<Fp>* sums;

    CUZK_INLINE void operator()(size_t thread) const {
        const size_t low = pairing.low(thread / 2);
        Xyzz<Fp> sum = products[thread / 2];
        if (thread % 2 != 0) sum.y = -sum.y;
        sum.add(Affine<Fp>(points[low]));
        sums[low + thread % 2 * pairing.distance()] = sum;
    }
};

}  // namespace cuzk::gpu
