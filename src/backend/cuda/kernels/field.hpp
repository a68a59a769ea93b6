// The fields of BLS12-381 in 32-bit limbs. Elements are reduced and in Montgomery form, byte for byte as blst has them.
#pragma once

#include "backend/cuda/kernels/portable.hpp"

namespace cuzk::gpu {

template <unsigned N>
using Limbs = std::array<uint32_t, N>;

// Each modulus m, with -1/m modulo 2^32 and 2^(32·limbs) modulo m.
struct ScalarModulus {
    static constexpr unsigned limbs = 8;
    static constexpr uint32_t minus_inverse = 0xffffffff;
    CUZK_INLINE static constexpr Limbs<limbs> value() {
        return {0x00000001, 0xffffffff, 0xfffe5bfe, 0x53bda402, 0x09a1d805, 0x3339d808, 0x299d7d48, 0x73eda753};
    }
    CUZK_INLINE static constexpr Limbs<limbs> montgomery_one() {
        return {0xfffffffe, 0x00000001, 0x00034802, 0x5884b7fa, 0xecbc4ff5, 0x998c4fef, 0xacc5056f, 0x1824b159};
    }
};

struct BaseModulus {
    static constexpr unsigned limbs = 12;
    static constexpr uint32_t minus_inverse = 0xfffcfffd;
    CUZK_INLINE static constexpr Limbs<limbs> value() {
        return {0xffffaaab, 0xb9feffff, 0xb153ffff, 0x1eabfffe, 0xf6b0f624, 0x6730d2a0,
                0xf38512bf, 0x64774b84, 0x434bacd7, 0x4b1ba7b6, 0x397fe69a, 0x1a0111ea};
    }
    CUZK_INLINE static constexpr Limbs<limbs> montgomery_one() {
        return {0x0002fffd, 0x76090000, 0xc40c0002, 0xebf4000b, 0x53c758ba, 0x5f489857,
                0x70525745, 0x77ce5853, 0xa256ec6d, 0x5c071a97, 0xfa80e493, 0x15f65ec3};
    }
};

/// Sums products a limb of the multiplier at a time, dividing by 2^32 after each.
///
/// The value is even + odd·2^32. Products of the multiplicand's even limbs go to the first and those of its odd limbs
/// to the second, so that each lands on an aligned pair of registers and a whole row is two carry chains.
/// The multiplicands and the modulus together must stay below 2^(32·limbs).
template <class Modulus>
class MontgomerySum {
public:
    static constexpr unsigned n = Modulus::limbs;

    /// Limbs of the multiplicand below `first` count as zero, and cost no multiplication.
    CUZK_INLINE void add(const Limbs<n>& multiplicand, uint32_t limb, unsigned first = 0) {
        CUZK_UNROLL
        for (unsigned i = 0; i < first / 2 * 2; ++i) odd_[i] = into_odd_.add(odd_[i], 0);
        add_odd_products(multiplicand, limb, first / 2 * 2);
        add_even_products(multiplicand, limb, (first + 1) / 2 * 2, {});
    }

    /// Clears the lowest limb with a multiple of the modulus and drops it, which swaps the parts' roles.
    CUZK_INLINE void divide() {
        constexpr Limbs<n> modulus = Modulus::value();
        if constexpr (modulus[0] == 1 && modulus[1] == UINT32_MAX) {
            add_multiple_of_r();
        } else {
            add(modulus, even_[0] * Modulus::minus_inverse);
        }
        const Limbs<n> old = even_;
        even_ = odd_;
        CUZK_UNROLL
        for (unsigned i = 0; i < n; ++i) odd_[i] = i + 2 < n ? old[i + 2] : 0;
        even_[0] = into_odd_.add(even_[0], old[1]);
    }

    /// After `divide`.
    CUZK_INLINE Limbs<n> finish() {
        CUZK_UNROLL
        for (unsigned i = 1; i < n; ++i) even_[i] = into_odd_.add(even_[i], odd_[i - 1]);
        return even_;
    }

private:
    CUZK_INLINE void add_odd_products(const Limbs<n>& multiplicand, uint32_t limb, unsigned from) {
        CUZK_UNROLL
        for (unsigned i = from; i < n; i += 2) into_odd_.add_product(odd_[i], odd_[i + 1], multiplicand[i + 1], limb);
        into_odd_ = {};
    }

    CUZK_INLINE void add_even_products(const Limbs<n>& multiplicand, uint32_t limb, unsigned from, Chain chain) {
        CUZK_UNROLL
        for (unsigned i = from; i < n; i += 2) chain.add_product(even_[i], even_[i + 1], multiplicand[i], limb);
        odd_[n - 1] = chain.add(odd_[n - 1], 0);
    }

    /// r begins with the limbs 1 and 2^32 - 1. So the multiple m is the lowest limb's negative, and its first two
    /// products, m and m·2^32 - m, need no multiplier.
    CUZK_INLINE void add_multiple_of_r() {
        Chain negation;
        const uint32_t multiple = negation.subtract(0, even_[0]);
        const uint32_t high = negation.subtract(multiple, 0);
        odd_[0] = into_odd_.add(odd_[0], even_[0]);
        odd_[1] = into_odd_.add(odd_[1], high);
        add_odd_products(Modulus::value(), multiple, 2);
        Chain chain;
        even_[0] = chain.add(even_[0], multiple);
        even_[1] = chain.add(even_[1], 0);
        add_even_products(Modulus::value(), multiple, 2, chain);
    }

    Limbs<n> even_{}, odd_{};
    Chain into_odd_;  // Holds the carry that `divide` leaves for the next step.
};

template <class Modulus>
struct alignas(16) PrimeField {
    static constexpr unsigned n = Modulus::limbs;
    Limbs<n> limbs;

    CUZK_INLINE static PrimeField one() { return {Modulus::montgomery_one()}; }

    /// From a number below twice the modulus.
    CUZK_INLINE static PrimeField reduced(Limbs<n> number) {
        Limbs<n> less = number;
        const bool below = subtract(less, Modulus::value()) != 0;
        CUZK_UNROLL
        for (unsigned i = 0; i < n; ++i) number[i] = below ? number[i] : less[i];
        return {number};
    }

    /// a -= b as integers. Returns all ones if that wrapped, and zero if not.
    CUZK_INLINE static uint32_t subtract(Limbs<n>& a, const Limbs<n>& b) {
        Chain chain;
        CUZK_UNROLL
        for (unsigned i = 0; i < n; ++i) a[i] = chain.subtract(a[i], b[i]);
        return chain.subtract(0, 0);
    }

    CUZK_INLINE bool is_zero() const {
        uint32_t any = 0;
        CUZK_UNROLL
        for (unsigned i = 0; i < n; ++i) any |= limbs[i];
        return any == 0;
    }

    CUZK_INLINE friend PrimeField operator+(PrimeField a, const PrimeField& b) {
        Chain chain;
        CUZK_UNROLL
        for (unsigned i = 0; i < n; ++i) a.limbs[i] = chain.add(a.limbs[i], b.limbs[i]);
        return reduced(a.limbs);
    }

    CUZK_INLINE friend PrimeField operator-(PrimeField a, const PrimeField& b) {
        const uint32_t wrapped = subtract(a.limbs, b.limbs);
        constexpr Limbs<n> modulus = Modulus::value();
        Chain chain;
        CUZK_UNROLL
        for (unsigned i = 0; i < n; ++i) a.limbs[i] = chain.add(a.limbs[i], modulus[i] & wrapped);
        return a;
    }

    CUZK_INLINE PrimeField operator-() const { return PrimeField{} - *this; }

    /// 2n² wide multiply-adds.
    CUZK_INLINE friend PrimeField operator*(const PrimeField& a, const PrimeField& b) {
        MontgomerySum<Modulus> sum;
        CUZK_UNROLL
        for (unsigned i = 0; i < n; ++i) {
            sum.add(a.limbs, b.limbs[i]);
            sum.divide();
        }
        return reduced(sum.finish());
    }

    /// Limb i meets itself and, doubled, the limbs above it: a quarter fewer multiply-adds. Needs two spare bits.
    CUZK_INLINE PrimeField squared() const {
        static_assert(Modulus::value()[n - 1] >> 30 == 0);
        Limbs<n> row{};
        CUZK_UNROLL
        for (unsigned i = 1; i < n; ++i) row[i] = limbs[i] << 1 | limbs[i - 1] >> 31;
        MontgomerySum<Modulus> sum;
        CUZK_UNROLL
        for (unsigned i = 0; i < n; ++i) {
            row[i] = limbs[i];
            if (i + 1 < n) row[i + 1] = limbs[i + 1] << 1;
            sum.add(row, limbs[i], i);
            sum.divide();
        }
        return reduced(sum.finish());
    }

    /// The number itself, out of Montgomery form.
    CUZK_INLINE Limbs<n> integer() const { return (*this * PrimeField{{1}}).limbs; }
};

using Fr = PrimeField<ScalarModulus>;
using Fp = PrimeField<BaseModulus>;

/// a·b + c·d with one reduction, for 3n² multiply-adds. Fp has the spare bits for it; Fr has not.
CUZK_INLINE Fp sum_of_products(const Fp& a, const Fp& b, const Fp& c, const Fp& d) {
    MontgomerySum<BaseModulus> sum;
    CUZK_UNROLL
    for (unsigned i = 0; i < Fp::n; ++i) {
        sum.add(a.limbs, b.limbs[i]);
        sum.add(c.limbs, d.limbs[i]);
        sum.divide();
    }
    return Fp::reduced(sum.finish());
}

// The same products as calls, for where inlining them all would overflow the instruction cache.
template <class Field>
CUZK_CALLED Field call_product(Field a, Field b) {
    return a * b;
}
template <class Field>
CUZK_CALLED Field call_sum_of_products(Field a, Field b, Field c, Field d) {
    return sum_of_products(a, b, c, d);
}

/// x^(p - 2): about 600 products.
CUZK_INLINE Fp inverse(const Fp& x) {
    Limbs<Fp::n> exponent = BaseModulus::value();
    exponent[0] -= 2;
    Fp power = Fp::one();
    for (unsigned bit = 32 * Fp::n; bit-- > 0;) {
        power = call_product(power, power);
        if ((exponent[bit / 32] >> (bit % 32) & 1) != 0) power = call_product(power, x);
    }
    return power;
}

/// real + imaginary·i, with i² = -1.
struct Fp2 {
    Fp real, imaginary;

    CUZK_INLINE static Fp2 one() { return {Fp::one(), {}}; }
    CUZK_INLINE bool is_zero() const { return real.is_zero() && imaginary.is_zero(); }

    CUZK_INLINE friend Fp2 operator+(const Fp2& a, const Fp2& b) {
        return {a.real + b.real, a.imaginary + b.imaginary};
    }
    CUZK_INLINE friend Fp2 operator-(const Fp2& a, const Fp2& b) {
        return {a.real - b.real, a.imaginary - b.imaginary};
    }
    CUZK_INLINE Fp2 operator-() const { return {-real, -imaginary}; }

    /// As many multiply-adds as Karatsuba's three products, with fewer additions and registers.
    CUZK_INLINE friend Fp2 operator*(const Fp2& a, const Fp2& b) {
        return {call_sum_of_products(a.real, b.real, a.imaginary, -b.imaginary),
                call_sum_of_products(a.real, b.imaginary, a.imaginary, b.real)};
    }

    CUZK_INLINE Fp2 squared() const {
        return {call_product(real + imaginary, real - imaginary), call_product(real + real, imaginary)};
    }
};

CUZK_INLINE Fp2 sum_of_products(const Fp2& a, const Fp2& b, const Fp2& c, const Fp2& d) { return a * b + c * d; }

CUZK_INLINE Fp2 inverse(const Fp2& x) {
    const Fp scale = inverse(call_sum_of_products(x.real, x.real, x.imaginary, x.imaginary));
    return {call_product(x.real, scale), call_product(-x.imaginary, scale)};
}

}  // namespace cuzk::gpu
