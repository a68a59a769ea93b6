// Takes points as they lie in a key's file, checks them, and puts each where its kind of variable belongs.
//
// A `.params` file has plain numbers, and the card computes in Montgomery form, where a number x stands for x/2^384.
// Converting would take as long as checking. Instead x stays as it is and y is divided by 2^192. With u = 1/2^192 they
// then stand for (u²x, u³y), which is the point's image on the curve y² = x³ + u⁶b. No formula for adding points uses
// b, so the card sums the images, and the host maps the sum back.
#pragma once

#include "backend/cuda/kernels/loose.hpp"
#include "backend/cuda/kernels/point.hpp"
#include "groth16/keys/checksum.hpp"

namespace cuzk::gpu {

/// From this position of a list until the next jump, points belong to one region and have consecutive ranks.
struct Jump {
    uint32_t position;
    uint32_t rank : 30;
    uint32_t region : 2;  ///< A groth16::Region.
};

/// Where the points of one region go.
template <class F>
struct Target {
    Affine<F>* points = nullptr;  ///< Null if they are only checked.
    uint32_t first_rank = 0;      ///< That of `points[0]`.
};

template <class F>
using Targets = std::array<Target<F>, 3>;

/// Returns x/2^192 modulo p, for 72 multiply-adds.
CUZK_INLINE Fp times_u(const Fp& x) {
    MontgomerySum<Fp::n> sum;
    sum.add(x.limbs, 1);
    CUZK_UNROLL
    for (unsigned i = 0; i < Fp::n / 2; ++i) sum.divide_modulo_p();
    return Fp::reduced(sum.finish());
}
CUZK_INLINE Fp2 times_u(const Fp2& x) { return {times_u(x.real), times_u(x.imaginary)}; }

/// A thread for each point of a piece of a list. A bad point is left out and reported.
template <class F>
struct DecodePoints {
    static constexpr unsigned blocks_per_multiprocessor = 3;
    const std::byte* bytes;  ///< They begin with the piece's first point.
    uint32_t first;          ///< That point's position in the list.
    uint32_t gap;            ///< How many other bytes follow each block.
    bool is_native;
    bool allows_infinity;
    F curve_constant;  ///< That of the images' curve.
    const Jump* jumps;
    uint32_t jump_count;
    Targets<F> targets;
    uint32_t* first_bad;  ///< Keeps the most of ~position over the bad points. It starts at zero.

    CUZK_INLINE void operator()(size_t thread) const {
        const uint32_t position = first + static_cast<uint32_t>(thread);
        const size_t gaps = position / groth16::block_points - first / groth16::block_points;
        Affine<F> point = *reinterpret_cast<const Affine<F>*>(bytes + thread * sizeof(Affine<F>) + gaps * gap);
        if (!(is_native ? is_reduced(point.x) && is_reduced(point.y) : convert(point))) {
            raise_to(*first_bad, ~position);
            return;
        }
        const Jump jump = jump_before(position);
        const Target<F>& target = targets[jump.region];
        if (target.points != nullptr) target.points[jump.rank + (position - jump.position) - target.first_rank] = point;
    }

private:
    CUZK_INLINE Jump jump_before(uint32_t position) const {
        uint32_t low = 0;
        for (uint32_t high = jump_count; high - low > 1;) {
            const uint32_t middle = (low + high) / 2;
            (jumps[middle].position <= position ? low : high) = middle;
        }
        return jumps[low];
    }

    /// Takes a point from the uncompressed encoding to its image, and returns whether it is on the curve.
    CUZK_INLINE bool convert(Affine<F>& point) const {
        constexpr uint32_t infinity_flag = 1U << 30;
        point = {from_big_endian(point.x), from_big_endian(point.y)};
        if (uint32_t& flags = leading_limb(point.x); flags == infinity_flag) {
            flags = 0;
            return allows_infinity && point.x.is_zero() && point.y.is_zero();
        }
        if (!is_reduced(point.x) || !is_reduced(point.y)) return false;  // Any other flag ends here.
        point.y = times_u(point.y);
        const auto x = loose(point.x);
        return (square_plus_product(loose(point.y), x.squared(), -x) - loose(curve_constant)).is_zero();
    }

    CUZK_INLINE static Fp from_big_endian(const Fp& raw) {
        Fp number;
        CUZK_UNROLL
        for (unsigned i = 0; i < Fp::n; ++i) number.limbs[i] = bytes_reversed(raw.limbs[Fp::n - 1 - i]);
        return number;
    }
    /// The file has the imaginary part first.
    CUZK_INLINE static Fp2 from_big_endian(const Fp2& raw) {
        return {from_big_endian(raw.imaginary), from_big_endian(raw.real)};
    }

    CUZK_INLINE static uint32_t& leading_limb(Fp& x) { return x.limbs[Fp::n - 1]; }
    CUZK_INLINE static uint32_t& leading_limb(Fp2& x) { return leading_limb(x.imaginary); }

    CUZK_INLINE static bool is_reduced(Fp x) { return subtract(x.limbs, BaseModulus::value()) != 0; }
    CUZK_INLINE static bool is_reduced(const Fp2& x) { return is_reduced(x.real) && is_reduced(x.imaginary); }
};

/// Adds up `groth16::point_checksum` over a piece of a list, for each block that the piece touches. A block has
/// `block_threads` threads.
struct SumChecksums {
    static constexpr unsigned blocks_per_multiprocessor = 8;
    const Affine<Fp>* points;  ///< The piece.
    uint32_t first, count;     ///< Its place in the list.
    uint64_t offset;           ///< That of its first point in the file.
    uint64_t* sums;            ///< They start at zero.

    CUZK_INLINE void operator()(size_t thread) const {
        const size_t block = thread / block_threads;
        const size_t start = (first / groth16::block_points + block) * groth16::block_points;
        const size_t end = std::min(start + groth16::block_points, size_t{first} + count);
        uint64_t sum = 0;
        for (size_t position = std::max<size_t>(start, first) + thread % block_threads; position < end;
             position += block_threads) {
            const size_t i = position - first;
            sum += groth16::point_checksum(words_of(points[i]), offset + i * sizeof(Affine<Fp>));
        }
        add_at_once(sums[block], sum);
    }

private:
    CUZK_INLINE static groth16::PointWords words_of(Affine<Fp> point) {
        groth16::PointWords words{};
        CUZK_UNROLL
        for (size_t i = 0; i < Fp::n / 2; ++i) {
            words[i] = uint64_t{point.x.limbs[2 * i + 1]} << 32 | point.x.limbs[2 * i];
            words[Fp::n / 2 + i] = uint64_t{point.y.limbs[2 * i + 1]} << 32 | point.y.limbs[2 * i];
        }
        return words;
    }
};

}  // namespace cuzk::gpu
