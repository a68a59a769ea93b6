// Sums of points by Pippenger's method: points are listed under buckets, sorted, and added up.
#pragma once

#include "backend/cuda/kernels/point.hpp"
#include "backend/cuda/kernels/scalar.hpp"
#include "r1cs/bit_vector.hpp"

namespace cuzk::gpu {

using SubsetWord = r1cs::Subset::Word;

/// Consecutive slots, and the points of those that have one.
struct Chunk {
    const SubsetWord* members;  ///< Null if every slot has a point.
    uint32_t first_slot, slots;
    uint32_t first_point, points;

    CUZK_INLINE bool has_point(uint32_t slot) const {
        return members == nullptr || (members[slot / 32].members >> (slot % 32) & 1) != 0;
    }

    /// Counted from the chunk's first.
    CUZK_INLINE uint32_t point_of(uint32_t slot) const {
        if (members == nullptr) return slot - first_point;
        const SubsetWord word = members[slot / 32];
        return word.before + count_ones(word.members & ((1U << (slot % 32)) - 1)) - first_point;
    }
};

inline constexpr uint32_t negate_point = 1U << 31;

/// Points of a chunk, each meant for a bucket.
struct BucketList {
    uint32_t* buckets;  ///< A point that is to be left out gets the number after the last.
    uint32_t* points;   ///< Counted from the chunk's first, perhaps with `negate_point`.
};

/// A thread for each slot of a chunk lists its point under one bucket of each of some windows. Buckets are counted from
/// the first window's.
struct ListDigits {
    static constexpr unsigned blocks_per_multiprocessor = 8;
    const SignedScalar* scalars;
    Chunk chunk;
    Windows windows;
    unsigned first_window, end_window;
    BucketList list;

    CUZK_INLINE void operator()(size_t thread) const {
        const uint32_t slot = chunk.first_slot + static_cast<uint32_t>(thread);
        if (!chunk.has_point(slot)) return;
        const uint32_t point = chunk.point_of(slot);
        for (unsigned window = first_window; window < end_window; ++window) {
            const int32_t digit = scalars[slot].digit(windows, window);
            const auto magnitude = static_cast<uint32_t>(digit < 0 ? -digit : digit);
            const uint32_t bucket =
                digit == 0 ? windows.first_bucket(end_window) : windows.first_bucket(window) + magnitude - 1;
            const uint32_t entry = (window - first_window) * chunk.points + point;
            list.buckets[entry] = bucket - windows.first_bucket(first_window);
            list.points[entry] = digit < 0 ? point | negate_point : point;
        }
    }
};

/// A thread for each slot of a chunk lists its point under bucket p - 1, where p has the slot's bit of each witness.
struct ListPatterns {
    static constexpr unsigned blocks_per_multiprocessor = 8;
    /// A PoRep's partitions. Each one more doubles the buckets, which the host adds up.
    static constexpr unsigned most_witnesses = 10;
    std::array<const uint32_t*, most_witnesses> bits;
    unsigned witnesses;
    Chunk chunk;
    BucketList list;

    CUZK_INLINE void operator()(size_t thread) const {
        const uint32_t slot = chunk.first_slot + static_cast<uint32_t>(thread);
        if (!chunk.has_point(slot)) return;
        uint32_t pattern = 0;
        CUZK_UNROLL
        for (unsigned i = 0; i < most_witnesses; ++i) {
            if (i < witnesses) pattern |= (bits[i][slot / 32] >> (slot % 32) & 1) << i;
        }
        const uint32_t point = chunk.point_of(slot);
        list.buckets[point] = (pattern != 0 ? pattern : 1U << witnesses) - 1;
        list.points[point] = point;
    }
};

/// Entry i is a point of the key, as a BucketList names it.
template <class F>
struct KeyTerms {
    const Affine<F>* points;
    const uint32_t* listed;

    CUZK_INLINE Affine<F> operator[](uint32_t i) const {
        const uint32_t entry = listed[i];
        Affine<F> point = points[entry & ~negate_point];
        if ((entry & negate_point) != 0) point.y = -point.y;
        return point;
    }
};

/// A list of sums, each meant for a bucket.
template <class F>
struct Spill {
    uint32_t* buckets;
    Xyzz<F>* sums;
};

/// Adds entries, sorted by bucket, to their buckets.
///
/// Each thread takes an equally long run of entries, wherever buckets begin and end, so no set of scalars can
/// unbalance the work. A bucket belongs to the thread that has its first entry. What a thread adds up for a bucket that
/// is not its own goes to a spill list, one entry for each thread. That list is sorted too, and the same kernel takes
/// it in turn.
template <class F, class Terms>
struct AddRuns {
    static constexpr unsigned blocks_per_multiprocessor = Xyzz<F>::blocks_per_multiprocessor;
    Terms terms;
    const uint32_t* bucket_of;
    uint32_t entries;
    uint32_t no_bucket;  ///< Entries with this number come last, and are left out.
    uint32_t threads;
    Xyzz<F>* buckets;
    Spill<F> spill;

    CUZK_INLINE void operator()(size_t index) const {
        const auto thread = static_cast<uint32_t>(index);
        const uint32_t live = live_entries();
        const uint32_t length = (live + threads - 1) / threads;
        const uint32_t begin = thread * length;
        uint32_t bucket = spill.buckets[thread] = begin < live ? bucket_of[begin] : no_bucket;
        if (begin >= live) return;

        spill.sums[thread] = {};
        Xyzz<F>* home = begin != 0 && bucket_of[begin - 1] == bucket ? &spill.sums[thread] : &buckets[bucket];
        Xyzz<F> sum = *home;
        const uint32_t end = begin + length < live ? begin + length : live;
        CUZK_KEEP_ROLLED
        for (uint32_t i = begin; i < end; ++i) {
            if (bucket_of[i] != bucket) {
                *home = sum;
                bucket = bucket_of[i];
                home = &buckets[bucket];
                sum = *home;
            }
            sum.add(terms[i]);
        }
        *home = sum;
    }

private:
    CUZK_INLINE uint32_t live_entries() const {
        uint32_t low = 0;
        for (uint32_t high = entries; low < high;) {
            const uint32_t middle = (low + high) / 2;
            if (bucket_of[middle] == no_bucket) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
};

/// One level of reducing groups of buckets B_j to the pair S = Σ B_j and W = Σ j·B_j.
///
/// A thread joins `fan_in` groups of 2^`group_bits` buckets: S = Σ S_g, and W = Σ W_g + 2^group_bits·Σ g·S_g. A group's
/// pair lies in its first two buckets; a group of one has no W.
template <class F>
struct ReduceBuckets {
    static constexpr unsigned blocks_per_multiprocessor = 2;
    Xyzz<F>* buckets;
    unsigned group_bits;
    unsigned fan_in;
    Xyzz<F>* pairs;
    uint32_t pair_stride;

    CUZK_INLINE void operator()(size_t thread) const {
        Xyzz<F>* group = buckets + (thread * fan_in << group_bits);
        const auto sum_of = [&](size_t g) -> Xyzz<F>& { return group[g << group_bits]; };
        // Working in memory keeps one point, not three, in registers. First the sums of all suffixes,
        for (unsigned g = fan_in - 1; g > 0; --g) add_to(sum_of(g - 1), sum_of(g));
        // whose own sum, but for the whole, counts each S_g g times.
        Xyzz<F>& weighted_sum = sum_of(1);
        for (unsigned g = 2; g < fan_in; ++g) add_to(weighted_sum, sum_of(g));
        if (group_bits != 0) {
            shift_left(weighted_sum, group_bits);
            for (unsigned g = 0; g < fan_in; ++g) add_to(weighted_sum, (&sum_of(g))[1]);
        }
        pairs[thread * pair_stride + 1] = weighted_sum;
        pairs[thread * pair_stride] = sum_of(0);
    }

private:
    CUZK_CALLED static void shift_left(Xyzz<F>& target, unsigned bits) {
        Xyzz<F> point = target;
        CUZK_KEEP_ROLLED
        for (unsigned i = 0; i < bits; ++i) point.twice();
        target = point;
    }
};

}  // namespace cuzk::gpu
