// For several witnesses, the sum of the points whose bits are set.
//
// A slot's bits in up to ten witnesses make a pattern, and its point is added once, to the bucket of that pattern. A
// witness's sum is then that of the buckets whose patterns have its bit.
#pragma once

#include "backend/cuda/msm/bases.hpp"
#include "backend/cuda/msm/bucket_adder.hpp"
#include "backend/cuda/msm/even_groups.hpp"

namespace cuzk::cuda {

/// Returns the scratch memory for summing so many witnesses in one pass, their packed bits included.
ScratchNeed bit_sum_need(size_t slots, size_t witnesses, bool streamed, uint32_t multiprocessors);

/// One pass over the points, which its caller takes a piece at a time. It has the arena to itself for all its life.
template <class F>
class BitSums {
public:
    /// `bits` says where each witness's bits are on the card.
    BitSums(Work& work, Arena arena, const Bases& bases, std::span<const uint32_t* const> bits);

    bool is_done() const { return chunks_.is_done(); }
    /// Adds each point of the next piece to the bucket of its pattern.
    void add_piece();
    /// Adds the pieces that are left, and returns a sum for each witness.
    std::vector<Point<F>> finish();

private:
    Work& work_;
    groth16::Encoding encoding_;
    std::span<const uint32_t* const> bits_;
    std::vector<Group> groups_;
    std::vector<std::span<Bucket<F>>> buckets_;  // For each group.
    // The memory after the buckets. The members below take theirs from it, and `finish` reuses it.
    Arena scratch_;
    size_t chunk_points_;
    gpu::BucketList list_;
    BucketAdder<F> adder_;
    Chunks<F> chunks_;
};

}  // namespace cuzk::cuda
