#include "backend/cuda/bit_sum.hpp"

#include "backend/cuda/reduce.hpp"
#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {
namespace {

constexpr size_t word_bits = r1cs::BitVector::word_bits;

/// What each point of a chunk takes: its place in the list and, if it is streamed, in two buffers.
size_t bytes_per_point(size_t point_bytes, bool streamed) {
    return sizeof(uint32_t) + (streamed ? 2 * point_bytes : 0);
}

/// Running sums for each witness: one for each thread, and infinities up to a power of two.
template <class F>
size_t running_sums(size_t slots, uint32_t multiprocessors) {
    const size_t wave = size_t{multiprocessors} * gpu::Xyzz<OnCard<F>>::blocks_per_multiprocessor * gpu::block_threads;
    return std::bit_ceil(std::clamp<size_t>(slots / word_bits, 2, wave));
}

}  // namespace

ScratchNeed bit_sum_need(size_t slots, size_t witnesses, bool streamed, uint32_t multiprocessors) {
    const size_t sums = std::max(running_sums<Fp>(slots, multiprocessors) * sizeof(gpu::Xyzz<gpu::Fp>),
                                 running_sums<Fp2>(slots, multiprocessors) * sizeof(gpu::Xyzz<gpu::Fp2>));
    const size_t fixed =
        witnesses * (Arena::padded(slots / 8) + Arena::padded(sums) + Arena::padded(2 * sizeof(gpu::Xyzz<gpu::Fp2>)));
    const auto with_chunks_of = [&](size_t chunk_slots) {
        const size_t points = std::min(slots, chunk_slots) + 2 * word_bits;
        return fixed + Arena::padded(sizeof(uint32_t)) +
               Arena::padded(points * bytes_per_point(sizeof(G2Affine), streamed));
    };
    return {with_chunks_of(std::min(slots / 4, tuning::fewest_bits_at_a_time)), with_chunks_of(tuning::bits_at_a_time)};
}

template <class F>
std::vector<Point<F>> bit_sums(Work& work, Arena arena, const Bases& bases, std::span<const uint32_t* const> bits) {
    using Kernel = gpu::AddListed<OnCard<F>>;
    const size_t group = running_sums<F>(bases.slots, work.multiprocessors());
    const auto threads = static_cast<uint32_t>(std::min<size_t>(group, work.wave<Kernel>()));
    auto* sums = arena.take<gpu::Xyzz<OnCard<F>>>(bits.size() * group);
    work.stream().zero(sums, bits.size() * group * sizeof *sums);

    // Chunks are pairs of words, so that their arrays need no padding.
    gpu::PointList list{arena.take<uint32_t>(1), nullptr};
    const size_t fitting = arena.left() / bytes_per_point(sizeof(Affine<F>), !bases.points.is_resident());
    const size_t chunk_slots = std::min(fitting, tuning::bits_at_a_time) / (2 * word_bits) * (2 * word_bits);
    invariant(chunk_slots != 0, "a sum over bits has the least memory that it needs");
    Arena for_chunks = arena;
    list.points = for_chunks.take<uint32_t>(chunk_slots);
    for_each_chunk(work, for_chunks, bases, sizeof(Affine<F>), chunk_slots,
                   [&](const gpu::Chunk& chunk, const std::byte* points) {
                       for (size_t i = 0; i < bits.size(); ++i) {
                           work.stream().zero(list.length, sizeof *list.length);
                           work.launch(divide_up(chunk.slots / word_bits, gpu::ListChosen::words_per_thread),
                                       gpu::ListChosen{bits[i], bases.members_on_card, chunk, list});
                           work.launch(threads, Kernel{list, reinterpret_cast<const gpu::Affine<OnCard<F>>*>(points),
                                                       threads, sums + i * group});
                       }
                       work.end_slice();
                   });

    std::vector<Point<F>> totals;
    for (const Reduced<F>& reduced : reduce<F>(work, arena, sums, bits.size(), group, false))
        totals.push_back(reduced.sum);
    return totals;
}

template std::vector<G1> bit_sums(Work&, Arena, const Bases&, std::span<const uint32_t* const>);
template std::vector<G2> bit_sums(Work&, Arena, const Bases&, std::span<const uint32_t* const>);

}  // namespace cuzk::cuda
