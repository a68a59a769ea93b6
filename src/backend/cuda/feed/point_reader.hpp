// Brings a list of points from its medium to the card, a piece at a time, and decodes it there.
#pragma once

#include "backend/cuda/feed/kind_order.hpp"
#include "backend/cuda/feed/upload.hpp"

namespace cuzk::cuda {

/// The card's type for the host's Fp or Fp2.
template <class F>
using OnCard = std::conditional_t<std::is_same_v<F, Fp>, gpu::Fp, gpu::Fp2>;

/// Takes a sum of decoded points back to the key's curve. decode.hpp says why uncompressed points leave it.
template <class F>
Point<F> on_key_curve(Point<F> sum, groth16::Encoding encoding) {
    if (encoding == groth16::Encoding::uncompressed)
        sum.z = std::bit_cast<F>(gpu::times_u(std::bit_cast<OnCard<F>>(sum.z)));
    return sum;
}

/// A list of points, with all that a card needs to read it.
struct PointFeed {
    PointFeed(groth16::PointList points, KindOrder kinds, FeedPolicy policy = {});

    groth16::PointList list;
    KindOrder order;
    std::shared_ptr<Feed> bytes;
};

/// The points of a feed that a task needs. In a list with checksums, they are whole blocks.
struct Portion {
    const PointFeed* feed;
    Positions positions{0, feed->list.count};
};

/// A portion as one task reads it.
struct Inflow : Portion {
    /// Uploads the feed's order into the arena.
    Inflow(Work& work, Arena& arena, const Portion& portion, uint64_t limit);

    const gpu::Jump* jumps;
    uint64_t pin_limit;
};

/// Returns what a PointReader takes from the arena, for pieces of at most so many points.
size_t point_reader_bytes(size_t points, size_t point_bytes);

/// Reads a portion of a list once. While the kernels work on one piece, the next is uploaded.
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
