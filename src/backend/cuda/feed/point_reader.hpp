// Brings a list of points from its medium to the card, a piece at a time, and decodes it there.
#pragma once

#include "backend/cuda/feed/kind_order.hpp"
#include "backend/cuda/feed/upload.hpp"

namespace cuzk::cuda {

/// The card's type for the host's Fp or Fp2.
template <class F>
using OnCard = std::conditional_t<std::is_same_v<F, Fp>, gpu::Fp, gpu::Fp2>;

/// A list of points, with all that a card needs to read it.
struct PointFeed {
    PointFeed(groth16::PointList points, KindOrder kinds, FeedPolicy policy = {});

    groth16::PointList list;
    KindOrder order;
    std::shared_ptr<Feed> bytes;
};

/// A PointFeed as one task reads it.
struct Inflow {
    /// Uploads the feed's order into the arena.
    Inflow(Work& work, Arena& arena, const PointFeed& points, uint64_t limit);

    const PointFeed* feed;
    const gpu::Jump* jumps;
    uint64_t pin_limit;
};

/// Returns what a PointReader takes from the arena, for pieces of at most so many points.
size_t point_reader_bytes(size_t points, size_t point_bytes);

/// Reads the whole list once. While the kernels work on one piece, the next is uploaded.
template <class F>
class PointReader {
public:
    using Targets = gpu::Targets<OnCard<F>>;

    PointReader(Work& work, Arena& arena, const Inflow& inflow, PieceSizes sizes);

    const std::vector<KindOrder::Piece>& pieces() const { return pieces_; }
    /// Decodes the next piece into the targets. Throws KeyError if the piece cannot be read or is damaged.
    void decode_next(const Targets& targets);

private:
    void begin_upload(const KindOrder::Piece& piece);
    void check_blocks(const KindOrder::Piece& piece);

    Work& work_;
    Inflow inflow_;
    const groth16::PointList& list_;
    std::vector<KindOrder::Piece> pieces_;
    size_t next_ = 0;
    std::byte* raw_;
    uint32_t* first_bad_;
    uint64_t* block_sums_;
    uint64_t open_block_sum_ = 0;  // Of the block that the last piece ended in.
    std::optional<Upload> upload_;
};

/// Reads a whole list, and stores its points sorted by kind. Where an address is null, that kind is only checked.
template <class F>
void read_whole(Work& work, Arena arena, const Inflow& inflow, std::byte* bits, std::byte* fields);

}  // namespace cuzk::cuda
