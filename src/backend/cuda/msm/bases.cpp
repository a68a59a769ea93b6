#include "backend/cuda/msm/bases.hpp"

namespace cuzk::cuda {
namespace {

/// Returns the chunk of `count` points from rank `first` on.
gpu::Chunk chunk_of(const Bases& bases, size_t first, size_t count) {
    const auto slot = [&](size_t rank) {
        return static_cast<uint32_t>(bases.members != nullptr ? groth16::slot_of(*bases.members, rank) : rank);
    };
    return {bases.members_on_card, slot(first), slot(first + count - 1) + 1 - slot(first), static_cast<uint32_t>(first),
            static_cast<uint32_t>(count)};
}

}  // namespace

template <class F>
Chunks<F>::Chunks(Work& work, Arena& arena, const Bases& bases, PieceSizes sizes) : bases_(bases), most_(sizes.most) {
    if (!bases.inflow || bases.count() == 0) return;
    reader_.emplace(work, arena, *bases.inflow, sizes);
    decoded_ = arena.take<CardPoint>(sizes.most);
}

template <class F>
void Chunks<F>::use_next(const Use& use) {
    if (reader_) return decode_next(use);
    const size_t first = next_++ * most_;
    use(chunk_of(bases_, first, std::min(most_, bases_.count() - first)),
        reinterpret_cast<const CardPoint*>(bases_.resident) + first);
}

template <class F>
void Chunks<F>::decode_next(const Use& use) {
    const auto is_own = [&](size_t region) {
        return (groth16::all_regions.at(region) != groth16::Region::bits) == bases_.of_fields;
    };
    const KindOrder::Piece& piece = reader_->pieces().at(next_++);
    typename PointReader<F>::Targets targets;
    for (size_t region = 0, used = 0; region < targets.size(); ++region) {
        const auto [first, count] = piece.ranks.at(region);
        if (is_own(region)) {
            targets.at(region) = {decoded_ + std::exchange(used, used + count), first};
        } else {
            targets.at(region) = {reinterpret_cast<CardPoint*>(bases_.aside)};
        }
    }
    reader_->decode_next(targets);
    for (size_t region = 0; region < targets.size(); ++region) {
        const auto [first, count] = piece.ranks.at(region);
        if (is_own(region) && count != 0) use(chunk_of(bases_, first, count), targets.at(region).points);
    }
}

template class Chunks<Fp>;
template class Chunks<Fp2>;

}  // namespace cuzk::cuda
