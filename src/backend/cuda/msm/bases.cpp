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

bool has_region(const Bases& bases, size_t region) {
    return (groth16::all_regions.at(region) != groth16::Region::bits) == bases.of_fields;
}

}  // namespace

void Bases::take_from(const Portion& portion) {
    encoding = portion.feed->list.encoding;
    narrowed.emplace();
    for (const KindOrder::Piece& whole : portion.feed->order.pieces(portion.positions, {portion.positions.count})) {
        for (size_t region = 0; region < whole.ranks.size(); ++region) {
            const KindOrder::Ranks run = whole.ranks.at(region);
            if (!has_region(*this, region) || run.count == 0) continue;
            const bool goes_on = !narrowed->empty() && narrowed->back().first + narrowed->back().count == run.first;
            if (!goes_on) narrowed->push_back({run.first, 0});
            narrowed->back().count += run.count;
        }
    }
}

std::vector<KindOrder::Ranks> Bases::runs() const {
    if (narrowed) return *narrowed;
    return {{0, static_cast<uint32_t>(members != nullptr ? members->size() : slots)}};
}

size_t Bases::count() const {
    size_t total = 0;
    for (const KindOrder::Ranks& run : runs()) total += run.count;
    return total;
}

template <class F>
Chunks<F>::Chunks(Work& work, Arena& arena, const Bases& bases, PieceSizes sizes) : bases_(bases) {
    if (bases.inflow && bases.count() != 0) {
        reader_.emplace(work, arena, *bases.inflow, sizes);
        decoded_ = arena.take<CardPoint>(sizes.most);
        return;
    }
    const auto most = static_cast<uint32_t>(sizes.most);
    for (const auto [first, count] : bases.runs()) {
        for (uint32_t done = 0; done < count; done += most)
            resident_chunks_.push_back({first + done, std::min(most, count - done)});
    }
}

template <class F>
void Chunks<F>::use_next(const Use& use) {
    if (reader_) return decode_next(use);
    const auto [first, count] = resident_chunks_.at(next_++);
    use(chunk_of(bases_, first, count), reinterpret_cast<const CardPoint*>(bases_.resident) + first);
}

template <class F>
void Chunks<F>::decode_next(const Use& use) {
    const KindOrder::Piece& piece = reader_->pieces().at(next_++);
    typename PointReader<F>::Targets targets;
    for (size_t region = 0, used = 0; region < targets.size(); ++region) {
        const auto [first, count] = piece.ranks.at(region);
        if (has_region(bases_, region)) {
            targets.at(region) = {decoded_ + std::exchange(used, used + count), first};
        } else {
            targets.at(region) = {reinterpret_cast<CardPoint*>(bases_.aside)};
        }
    }
    reader_->decode_next(targets);
    for (size_t region = 0; region < targets.size(); ++region) {
        const auto [first, count] = piece.ranks.at(region);
        if (has_region(bases_, region) && count != 0) use(chunk_of(bases_, first, count), targets.at(region).points);
    }
}

template class Chunks<Fp>;
template class Chunks<Fp2>;

}  // namespace cuzk::cuda
