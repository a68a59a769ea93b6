// Products of scalars and arbitrary points of G1, and the butterflies of a transform over such points.
#pragma once

#include "backend/cuda/kernels/point.hpp"
#include "backend/cuda/kernels/scalar.hpp"

namespace cuzk::gpu {

__extension__ using Wide = unsigned __int128;

/// The magnitude of the curve's parameter z, which is a twelfth root of one.
inline constexpr uint64_t curve_parameter = 0xd201000000010000;

/// A scalar as low + λ·high, with halves below 2^127 in magnitude. Since λ·(x, y) = (β·x, y), the two share their
/// doublings.
struct SplitScalar {
    /// z² - 1. It is a cube root of one, and r = λ² + λ + 1.
    CUZK_INLINE static constexpr Wide lambda() { return Wide{curve_parameter} * curve_parameter - 1; }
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

/// Multiplies by 2^bits. Each doubling scales z by 2y, and zz and zzz are brought up to date only once.
CUZK_INLINE void double_repeatedly(Xyzz<Fp>& point, unsigned bits) {
    auto& [x, y, zz, zzz] = point;
    Fp scale = Fp::one();
    CUZK_KEEP_ROLLED
    for (unsigned i = 0; i < bits; ++i) {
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

struct LiftPoints {
    static constexpr unsigned blocks_per_multiprocessor = 8;
    const Affine<Fp>* points;
    Xyzz<Fp>* lifted;

    CUZK_INLINE void operator()(size_t i) const {
        const Affine<Fp> point = points[i];
        lifted[i] = point.y.is_zero() ? Xyzz<Fp>{} : Xyzz<Fp>{point.x, point.y, Fp::one(), Fp::one()};
    }
};

/// `count` points, in runs of 2^`bits` that share a scalar. After every `together` runs, one is passed over.
struct PointRuns {
    Xyzz<Fp>* points;
    uint32_t count;
    unsigned bits = 0;
    uint32_t together = UINT32_MAX;

    CUZK_INLINE uint32_t run_of(size_t i) const { return static_cast<uint32_t>(i >> bits); }
    CUZK_INLINE Xyzz<Fp>& operator[](size_t i) const { return points[i + (run_of(i) / together << bits)]; }
};

/// A thread for each point lists its multiples from 1 to 8, `points.count` places apart.
struct ListMultiples {
    static constexpr unsigned blocks_per_multiprocessor = Xyzz<Fp>::blocks_per_multiprocessor;
    PointRuns points;
    Xyzz<Fp>* multiples;

    CUZK_INLINE void operator()(size_t i) const {
        Xyzz<Fp> sum{};
        CUZK_KEEP_ROLLED
        for (size_t k = 0; k < SplitScalar::largest_digit; ++k) {
            sum.add(points[i]);
            multiples[k * points.count + i] = sum;
        }
    }
};

/// A thread for each point multiplies it by the scalar of its run, for about 1,400 products of coordinates.
struct MultiplyPoints {
    static constexpr unsigned blocks_per_multiprocessor = Xyzz<Fp>::blocks_per_multiprocessor;
    PointRuns points;
    const Affine<Fp>* multiples;  ///< As ListMultiples lays them out.
    const Fr* scalars;
    Fp beta;

    CUZK_INLINE void operator()(size_t i) const {
        SplitScalar scalar = SplitScalar::of(scalars[points.run_of(i)]);
        Xyzz<Fp> sum{};
        CUZK_KEEP_ROLLED
        for (unsigned step = 0; step < 2 * SplitScalar::digits; ++step) {
            const bool is_high = step % 2 != 0;
            if (!is_high && !sum.is_infinity()) double_repeatedly(sum, 4);
            const int digit = scalar.next_digit();
            if (digit == 0) continue;
            Affine<Fp> term = multiples[static_cast<size_t>((digit < 0 ? -digit : digit) - 1) * points.count + i];
            if (is_high) term.x = call_product(term.x, beta);
            if (digit < 0) term.y = -term.y;
            sum.add(term);
        }
        points[i] = sum;
    }
};

/// A thread takes two or four points, which lie 2^`bit` apart and have had their twiddles, through one or two levels.
///
/// Two levels leave one product, by the fourth root of one. That root is z³, so it costs a third of any other.
struct PointButterflies {
    static constexpr unsigned blocks_per_multiprocessor = Xyzz<Fp>::blocks_per_multiprocessor;
    Xyzz<Fp>* points;
    unsigned bit, levels;
    Fp beta_squared;

    CUZK_INLINE void operator()(size_t thread) const {
        Xyzz<Fp>* first = points + (thread >> bit << (bit + levels)) + thread % (size_t{1} << bit);
        const auto at = [&](size_t k) -> Xyzz<Fp>& { return first[k << bit]; };
        if (levels == 2) {
            butterfly(at(0), at(2));
            butterfly(at(1), at(3));
            quarter_turn(at(3));
            butterfly(at(2), at(3));
        }
        butterfly(at(0), at(1));
    }

private:
    CUZK_INLINE static void butterfly(Xyzz<Fp>& u, Xyzz<Fp>& v) {
        Xyzz<Fp> difference = v;
        difference.y = -difference.y;
        add_to(difference, u);
        add_to(u, v);
        v = difference;
    }

    /// Multiplies by ω^(-n/4), which is |z|·λ².
    CUZK_INLINE void quarter_turn(Xyzz<Fp>& point) const {
        Xyzz<Fp> product = point;
        unsigned doublings = 0;
        CUZK_KEEP_ROLLED
        for (unsigned place = 63; place-- > 0;) {
            ++doublings;
            const bool is_set = (curve_parameter >> place & 1) != 0;
            if (!is_set && place != 0) continue;
            double_repeatedly(product, doublings);
            doublings = 0;
            if (is_set) add_to(product, point);
        }
        product.x = call_product(product.x, beta_squared);
        point = product;
    }
};

}  // namespace cuzk::gpu
