#include "backend/cuda/bit_sum.hpp"

#include "backend/cuda/reduce.hpp"
#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {
namespace {

constexpr size_t word_bits = r1cs::BitVector::word_bits;
/// Chunks can shrink to this share of their usual size.
constexpr size_t most_shrinking = 64;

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
    const size_t chunk = streamed ? std::min(tuning::bit_chunk_bytes, slots * sizeof(G2Affine)) : 0;
    return {fixed + 2 * Arena::padded(chunk / most_shrinking + word_bits * sizeof(G2Affine)),
            fixed + 2 * Arena::padded(chunk + word_bits * sizeof(G2Affine))};
}

template <class F>
std::vector<Point<F>> bit_sums(Work& work, Arena arena, const Bases& bases, std::span<const uint32_t* const> bits) {
    using Kernel = gpu::AddChosen<OnCard<F>>;
    const size_t group = running_sums<F>(bases.slots, work.multiprocessors());
    const auto threads = static_cast<uint32_t>(std::min<size_t>(group, work.wave<Kernel>()));
    auto* sums = arena.take<gpu::Xyzz<OnCard<F>>>(bits.size() * group);
    work.stream().zero(sums, bits.size() * group * sizeof *sums);

    // Two chunks of whole words fill the arena without padding.
    const size_t chunk_bytes =
        bases.points.is_resident() ? tuning::slice_bytes : std::min(tuning::bit_chunk_bytes, arena.left() / 2);
    const size_t chunk_slots = chunk_bytes / sizeof(Affine<F>) / word_bits * word_bits;
    invariant(chunk_slots != 0, "a sum over bits has the least memory that it needs");
    for_each_chunk(
        work, arena, bases, sizeof(Affine<F>), chunk_slots, [&](const gpu::Chunk& chunk, const std::byte* points) {
            for (size_t i = 0; i < bits.size(); ++i) {
                work.launch(threads,
                            Kernel{bits[i], bases.members_on_card, chunk,
                                   reinterpret_cast<const gpu::Affine<OnCard<F>>*>(points), threads, sums + i * group});
                work.end_slice();
            }
        });

    std::vector<Point<F>> totals;
    for (const Reduced<F>& reduced : reduce<F>(work, arena, sums, bits.size(), group, false))
        totals.push_back(reduced.sum);
    return totals;
}

template std::vector<G1> bit_sums(Work&, Arena, const Bases&, std::span<const uint32_t* const>);
template std::vector<G2> bit_sums(Work&, Arena, const Bases&, std::span<const uint32_t* const>);

}  // namespace cuzk::cuda
