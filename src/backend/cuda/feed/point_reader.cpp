#include "backend/cuda/feed/point_reader.hpp"

#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {
namespace {

using groth16::block_points;

/// Returns how many blocks a piece of this size can touch.
size_t most_blocks(size_t points) { return points / block_points + 2; }

/// A gap is a digest at most.
size_t raw_bytes(size_t points, size_t point_bytes) {
    return points * point_bytes + most_blocks(points) * sizeof(Bytes32);
}

size_t blocks_of(const KindOrder::Piece& piece) {
    return divide_up(piece.first + piece.count, block_points) - piece.first / block_points;
}

/// Returns u⁶b, for the images of the curves y² = x³ + 4 and y² = x³ + 4 + 4i.
template <class F>
OnCard<F> image_curve_constant() {
    const gpu::Fp two = gpu::Fp::one() + gpu::Fp::one();
    gpu::Fp constant = two + two;
    for (int power = 0; power < 6; ++power) constant = gpu::times_u(constant);
    if constexpr (std::is_same_v<F, Fp>) {
        return constant;
    } else {
        return {constant, constant};
    }
}

}  // namespace

PointFeed::PointFeed(groth16::PointList points, KindOrder kinds, FeedPolicy policy)
    : list(std::move(points)),
      order(std::move(kinds)),
      bytes(Feed::of(list.medium, list.offset, list.bytes_of(0, list.count), policy)) {}

Inflow::Inflow(Work& work, Arena& arena, const Portion& portion, uint64_t limit)
    : Portion(portion), jumps(work.upload<gpu::Jump>(arena, feed->order.jumps())), pin_limit(limit) {}

size_t point_reader_bytes(size_t points, size_t point_bytes) {
    return Arena::padded(raw_bytes(points, point_bytes)) + Arena::padded(sizeof(uint32_t)) +
           Arena::padded(most_blocks(points) * sizeof(uint64_t));
}

template <class F>
PointReader<F>::PointReader(Work& work, Arena& arena, const Inflow& inflow, PieceSizes sizes)
    : work_(work),
      inflow_(inflow),
      list_(inflow.feed->list),
      pieces_(inflow.feed->order.pieces(inflow.positions, sizes)),
      raw_(arena.take<std::byte>(raw_bytes(sizes.most, sizeof(Affine<F>)))),
      first_bad_(arena.take<uint32_t>(1)),
      block_sums_(arena.take<uint64_t>(most_blocks(sizes.most))) {
    invariant(list_.point_bytes == sizeof(Affine<F>), "the list has points of this group");
    work.stream().zero(first_bad_, sizeof *first_bad_);
    if (!pieces_.empty()) begin_upload(pieces_.front());
}

template <class F>
void PointReader<F>::decode_next(const Targets& targets) {
    const KindOrder::Piece& piece = pieces_.at(next_++);
    // The span is the time in which kernels could have run, had the points been there.
    work_.time(work_.stream(), "stream", [&] { upload_->await(); });
    work_.time(work_.stream(), "stream.decode", [&] {
        work_.launch(piece.count,
                     gpu::DecodePoints<OnCard<F>>{raw_, piece.first, static_cast<uint32_t>(list_.gap),
                                                  list_.encoding == groth16::Encoding::native, list_.allows_infinity,
                                                  image_curve_constant<F>(), inflow_.jumps + piece.first_jump,
                                                  piece.jumps, targets, first_bad_});
        if (list_.checksums.empty()) return;
        work_.stream().zero(block_sums_, blocks_of(piece) * sizeof *block_sums_);
        work_.launch(blocks_of(piece) * gpu::block_threads,
                     gpu::SumChecksums{reinterpret_cast<const gpu::Affine<gpu::Fp>*>(raw_), piece.first, piece.count,
                                       list_.offset_of(piece.first), block_sums_});
    });
    if (next_ < pieces_.size()) begin_upload(pieces_[next_]);

    if (!list_.checksums.empty()) check_blocks(piece);
    uint32_t first_bad = 0;
    work_.download(&first_bad, first_bad_, sizeof first_bad);
    if (first_bad != 0) list_.reject_point(~first_bad);
}

template <class F>
void PointReader<F>::begin_upload(const KindOrder::Piece& piece) {
    work_.hold_uploads();
    const Upload::Order order{list_.offset_of(piece.first), list_.bytes_of(piece.first, piece.count), raw_,
                              inflow_.pin_limit};
    upload_.emplace(work_, inflow_.feed->bytes, order, work_.time_from_now(work_.uploads(), "stream.copy"));
}

template <class F>
void PointReader<F>::check_blocks(const KindOrder::Piece& piece) {
    std::vector<uint64_t> sums(blocks_of(piece));
    work_.download(sums.data(), block_sums_, std::span(sums).size_bytes());
    for (size_t block = piece.first / block_points; const uint64_t sum : sums) {
        open_block_sum_ += sum;
        if (std::min((block + 1) * block_points, list_.count) > piece.first + piece.count) return;
        if (std::exchange(open_block_sum_, 0) != list_.checksums[block]) list_.reject_block(block);
        ++block;
    }
}

template <class F>
void read_whole(Work& work, Arena arena, const Inflow& inflow, std::byte* bits, std::byte* fields) {
    size_t points = std::clamp<size_t>(inflow.feed->list.count, 1, tuning::bits_at_a_time);
    while (points > 1 && point_reader_bytes(points, sizeof(Affine<F>)) > arena.left()) points /= 2;
    PointReader<F> reader(work, arena, inflow, {points});
    const auto target = [](std::byte* address) {
        return gpu::Target<OnCard<F>>{reinterpret_cast<gpu::Affine<OnCard<F>>*>(address)};
    };
    for (size_t left = reader.pieces().size(); left > 0; --left) {
        reader.decode_next({target(bits), target(fields), target(fields)});
        work.pause();
    }
}

template class PointReader<Fp>;
template class PointReader<Fp2>;
template void read_whole<Fp>(Work&, Arena, const Inflow&, std::byte*, std::byte*);
template void read_whole<Fp2>(Work&, Arena, const Inflow&, std::byte*, std::byte*);

}  // namespace cuzk::cuda
