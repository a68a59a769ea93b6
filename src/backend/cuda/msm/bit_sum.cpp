#include "backend/cuda/msm/bit_sum.hpp"

#include "backend/cuda/msm/reduce.hpp"
#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {
namespace {

using gpu::ListPatterns;

/// The witnesses of a group share their additions.
std::vector<Group> groups_of(size_t witnesses) { return even_groups(witnesses, ListPatterns::most_witnesses); }

/// A group has a bucket for each pattern but that of no bits.
uint32_t buckets_of(const Group& group) { return (1U << group.size) - 1; }

size_t chunk_bytes(size_t points, size_t point_bytes, bool streamed, uint32_t multiprocessors) {
    return 2 * Arena::padded(points * sizeof(uint32_t)) + bucket_adder_bytes(points, point_bytes, multiprocessors) +
           chunk_buffer_bytes(points, point_bytes, streamed);
}

size_t chunk_points_within(size_t bytes, const Bases& bases, size_t point_bytes, uint32_t multiprocessors) {
    const bool streamed = bases.is_streamed();
    size_t points = streamed ? std::clamp<size_t>(bases.inflow->positions.count, 1, tuning::bits_at_a_time)
                             : std::clamp<size_t>(bases.count(), 1, tuning::slice_bytes(multiprocessors) / point_bytes);
    while (points > 1 && chunk_bytes(points, point_bytes, streamed, multiprocessors) > bytes)
        points = divide_up(points, 2);
    return points;
}

template <class F>
std::vector<std::span<Bucket<F>>> empty_buckets(Work& work, Arena& arena, const std::vector<Group>& groups) {
    std::vector<std::span<Bucket<F>>> buckets;
    for (const Group& group : groups) {
        buckets.emplace_back(arena.take<Bucket<F>>(buckets_of(group)), buckets_of(group));
        work.stream().zero(buckets.back().data(), buckets.back().size_bytes());
    }
    return buckets;
}

}  // namespace

ScratchNeed bit_sum_need(size_t slots, size_t witnesses, bool streamed, uint32_t multiprocessors) {
    size_t fixed = witnesses * Arena::padded(slots / 8);
    for (const Group& group : groups_of(witnesses)) fixed += Arena::padded(buckets_of(group) * sizeof(Bucket<Fp2>));
    const size_t to_reduce = sums_by_bit_bytes(buckets_of(groups_of(witnesses).front()), sizeof(G2Affine));
    const auto with_chunks_of = [&](size_t chunk_points) {
        return fixed + std::max(to_reduce, chunk_bytes(std::min(slots, chunk_points), sizeof(G2Affine), streamed,
                                                       multiprocessors));
    };
    return {with_chunks_of(std::min(divide_up(slots, 4), tuning::fewest_bits_at_a_time)),
            with_chunks_of(tuning::bits_at_a_time)};
}

template <class F>
BitSums<F>::BitSums(Work& work, Arena arena, const Bases& bases, std::span<const uint32_t* const> bits)
    : work_(work),
      encoding_(bases.encoding),
      bits_(bits),
      groups_(groups_of(bits.size())),
      buckets_(empty_buckets<F>(work, arena, groups_)),
      scratch_(arena),
      chunk_points_(chunk_points_within(arena.left(), bases, sizeof(Affine<F>), work.multiprocessors())),
      list_{arena.take<uint32_t>(chunk_points_), arena.take<uint32_t>(chunk_points_)},
      adder_(work, arena, chunk_points_),
      chunks_(work, arena, bases, {chunk_points_}) {}

template <class F>
void BitSums<F>::add_piece() {
    chunks_.use_next([&](const gpu::Chunk& chunk, const auto* points) {
        for (size_t i = 0; i < groups_.size(); ++i) {
            ListPatterns kernel{{}, static_cast<unsigned>(groups_[i].size), chunk, list_};
            std::ranges::copy(bits_.subspan(groups_[i].first, groups_[i].size), kernel.bits.begin());
            work_.launch(chunk.slots, kernel);
            adder_.add(list_, chunk.points, {points}, buckets_[i]);
            work_.end_slice();
        }
    });
}

template <class F>
std::vector<Point<F>> BitSums<F>::finish() {
    while (!is_done()) add_piece();
    std::vector<Point<F>> sums;
    for (const std::span<Bucket<F>> of_group : buckets_) {
        for (const Point<F>& sum : sums_by_bit<F>(work_, scratch_, of_group))
            sums.push_back(on_key_curve(sum, encoding_));
    }
    return sums;
}

template class BitSums<Fp>;
template class BitSums<Fp2>;

}  // namespace cuzk::cuda
