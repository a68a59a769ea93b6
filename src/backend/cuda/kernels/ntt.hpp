// The number-theoretic transform, as a tree of remainders.
//
// Level l holds a polynomial modulo 2^l factors X^2m - z², and splits each into X^m - z and X^m + z. So a block of a
// level has one twiddle z, and a coset merely changes the twiddles. Coefficients are in natural order and values in
// bit-reversed order.
#pragma once

#include "backend/cuda/kernels/scalar.hpp"

namespace cuzk::gpu {

/// The twiddles of the first levels, in heap order, and for each later level two factors, so that 2^27 points need
/// 12 MiB of them and not 4 GiB.
struct Twiddles {
    static constexpr unsigned low_bits = 9;
    unsigned direct_levels;
    const Fr* direct;
    const Fr* low;   ///< For each later level, by a block's low bits.
    const Fr* high;  ///< By a block's other bits.

    CUZK_INLINE Fr at(unsigned level, uint32_t block) const {
        if (level < direct_levels) return direct[(1U << level) + block];
        return Fr(low[((level - direct_levels) << low_bits) + block % (1U << low_bits)]) * Fr(high[block >> low_bits]);
    }
};

/// Which levels one pass over memory does, and how it tiles the array. A tile's index holds the array index's lowest
/// `column_bits`, for wide accesses, and above them its bits from `first_bit`.
struct NttTiling {
    static constexpr unsigned most_tile_bits = 10;
    static constexpr unsigned most_levels = 9;

    unsigned log_size;  ///< At least 3.
    unsigned first_bit;
    unsigned levels;

    constexpr unsigned tile_bits() const { return log_size < most_tile_bits ? log_size : most_tile_bits; }
    constexpr unsigned column_bits() const { return first_bit == 0 ? 0 : tile_bits() - levels; }
    constexpr uint32_t tiles() const { return 1U << (log_size - tile_bits()); }

    constexpr uint32_t array_index(uint32_t tile, uint32_t within) const {
        const unsigned columns = column_bits();
        const unsigned gap = first_bit - columns;
        const uint32_t above = (tile >> gap << (tile_bits() - columns)) | within >> columns;
        return above << first_bit | (tile & ((1U << gap) - 1)) << columns | (within & ((1U << columns) - 1));
    }
};

/// A block takes a tile through up to nine levels. In each phase a thread holds eight elements for three levels, and
/// between phases they change hands through shared memory. A phase before those fetches the twiddles that threads have
/// in common. The inverse leaves a factor of n.
template <bool inverse>
struct NttPass {
    static constexpr unsigned blocks_per_multiprocessor = 4;
    Fr* data;
    Twiddles twiddles;
    NttTiling tiling;

    /// Halves of elements lie apart, and places are shuffled, so that no phase has a bank conflict.
    class Shared {
    public:
        /// In heap order, for the levels of the tile's bits from 3 up.
        std::array<Fr, block_threads> twiddles;

        CUZK_INLINE Fr load(uint32_t i) const {
            const Half low = low_[place(i)];
            const Half high = high_[place(i)];
            return {{low.a, low.b, low.c, low.d, high.a, high.b, high.c, high.d}};
        }
        CUZK_INLINE void store(uint32_t i, const Fr& x) {
            low_[place(i)] = {x.limbs[0], x.limbs[1], x.limbs[2], x.limbs[3]};
            high_[place(i)] = {x.limbs[4], x.limbs[5], x.limbs[6], x.limbs[7]};
        }

    private:
        struct alignas(16) Half {
            uint32_t a, b, c, d;
        };
        CUZK_INLINE static uint32_t place(uint32_t i) { return i ^ (i >> 3 & 7); }

        std::array<Half, 1 << NttTiling::most_tile_bits> low_, high_;
    };

    CUZK_INLINE unsigned phases() const { return 1 + steps(); }

    CUZK_INLINE void operator()(unsigned phase, uint32_t tile, uint32_t thread, Shared& shared) const {
        if (thread >> (tiling.tile_bits() - 3) != 0) return;
        if (phase == 0) {
            share_twiddle(tile, thread, shared);
        } else {
            three_levels(phase - 1, tile, thread, shared);
        }
    }

private:
    CUZK_INLINE unsigned steps() const { return (tiling.levels + 2) / 3; }
    CUZK_INLINE bool is_active(unsigned tile_bit) const { return tile_bit - tiling.column_bits() < tiling.levels; }

    /// For the element `within` the tile, at the level that pairs elements by this bit.
    CUZK_INLINE Fr twiddle(uint32_t tile, uint32_t within, unsigned tile_bit) const {
        const unsigned bit = tiling.first_bit + tile_bit - tiling.column_bits();
        return twiddles.at(tiling.log_size - 1 - bit, tiling.array_index(tile, within) >> (bit + 1));
    }

    CUZK_INLINE void share_twiddle(uint32_t tile, uint32_t node, Shared& shared) const {
        unsigned depth = 0;
        while (node >> (depth + 1) != 0) ++depth;
        const unsigned tile_bit = tiling.tile_bits() - 1 - depth;
        if (node == 0 || !is_active(tile_bit)) return;
        shared.twiddles[node] = twiddle(tile, (node - (1U << depth)) << (tile_bit + 1), tile_bit);
    }

    CUZK_INLINE void three_levels(unsigned step, uint32_t tile, uint32_t thread, Shared& shared) const {
        // This step does the tile's bits from `low`; the thread's elements differ in the three bits from `held`.
        const unsigned low = tiling.column_bits() + 3 * (inverse ? step : steps() - 1 - step);
        const unsigned held = std::min(low, tiling.tile_bits() - 3);
        const uint32_t first = (thread >> held << (held + 3)) | (thread & ((1U << held) - 1));
        const auto within = [&](unsigned k) { return first | k << held; };

        std::array<Fr, 8> x;
        CUZK_UNROLL
        for (unsigned k = 0; k < 8; ++k) {
            x[k] = step == 0 ? data[tiling.array_index(tile, within(k))] : shared.load(within(k));
        }

        CUZK_UNROLL
        for (unsigned level = 0; level < 3; ++level) {
            const unsigned j = inverse ? level : 2 - level;
            const unsigned bit = held + j;
            if (bit < low || !is_active(bit)) continue;
            CUZK_UNROLL
            for (unsigned k = 0; k < 8; k += 2U << j) {
                const uint32_t node = (1U << tiling.tile_bits() | within(k)) >> (bit + 1);
                const Fr z = bit >= 3 ? shared.twiddles[node] : twiddle(tile, within(k), bit);
                CUZK_UNROLL
                for (unsigned i = k; i < k + (1U << j); ++i) butterfly(x[i], x[i + (1U << j)], z);
            }
        }

        CUZK_UNROLL
        for (unsigned k = 0; k < 8; ++k) {
            if (step + 1 == steps()) {
                data[tiling.array_index(tile, within(k))] = x[k];
            } else {
                shared.store(within(k), x[k]);
            }
        }
    }

    CUZK_INLINE static void butterfly(Fr& u, Fr& v, const Fr& z) {
        if constexpr (!inverse) v = v * z;
        const Fr difference = u - v;
        u = u + v;
        v = inverse ? difference * z : difference;
    }
};

/// product = x·y. It may be x.
struct MultiplyPointwise {
    static constexpr unsigned blocks_per_multiprocessor = 8;
    Fr* product;
    const Fr* x;
    const Fr* y;

    CUZK_INLINE void operator()(size_t i) const { product[i] = Fr(x[i]) * Fr(y[i]); }
};

/// Multiplies coefficient j by j/2^256, since that is what j stands for in Montgomery form.
struct WeighByDegree {
    static constexpr unsigned blocks_per_multiprocessor = 8;
    Fr* coefficients;

    CUZK_INLINE void operator()(size_t j) const {
        coefficients[j] = Fr(coefficients[j]) * Fr{{static_cast<uint32_t>(j)}};
    }
};

/// x becomes the signed scalars of x·x_factor - y·y_factor.
struct FinishQuotient {
    static constexpr unsigned blocks_per_multiprocessor = 8;
    Fr* x;
    const Fr* y;
    Fr x_factor, y_factor;

    CUZK_INLINE void operator()(size_t i) const {
        x[i] = {SignedScalar::of(Fr(x[i]) * x_factor - Fr(y[i]) * y_factor).limbs};
    }
};

}  // namespace cuzk::gpu
