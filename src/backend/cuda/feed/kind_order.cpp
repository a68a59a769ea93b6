#include "backend/cuda/feed/kind_order.hpp"

namespace cuzk::cuda {
namespace {

gpu::Jump jump_to(size_t position, groth16::Region region, size_t rank) {
    constexpr uint32_t rank_mask = (1U << 30) - 1;
    invariant(rank <= rank_mask, "a rank fits its jump");
    return {static_cast<uint32_t>(position), static_cast<uint32_t>(rank) & rank_mask,
            static_cast<uint32_t>(region) & 3};
}

}  // namespace

KindOrder::KindOrder(groth16::Region region) : jumps_{jump_to(0, region, 0)} {}

KindOrder::KindOrder(const r1cs::Circuit& circuit, const r1cs::Selection& selection) {
    for (const groth16::Stretch& stretch : groth16::stretches(circuit, selection)) {
        const gpu::Jump jump = jump_to(stretch.position, groth16::region_of(circuit, stretch.run.first), stretch.rank);
        if (jumps_.empty() || jumps_.back().region != jump.region) jumps_.push_back(jump);
    }
    jumps_.shrink_to_fit();
}

size_t KindOrder::most_bytes(const r1cs::Circuit& circuit) {
    size_t runs = 1;
    for (const r1cs::Instance& instance : circuit.instances) runs += circuit.template_of(instance).aux.size();
    return runs * sizeof(gpu::Jump);
}

std::vector<KindOrder::Piece> KindOrder::pieces(Positions points, PieceSizes sizes) const {
    std::vector<Piece> all;
    size_t size = sizes.first;
    auto position = static_cast<uint32_t>(points.first);
    auto jump = static_cast<uint32_t>(std::ranges::upper_bound(jumps_, position, {}, &gpu::Jump::position) -
                                      jumps_.begin() - 1);
    while (position < points.first + points.count) {
        const auto end = static_cast<uint32_t>(std::min(points.first + points.count, position + size));
        size = std::min(size + divide_up(size, 2), sizes.most);
        Piece piece{.first = position, .count = end - position, .first_jump = jump, .jumps = 0};
        while (position < end) {
            const uint32_t next_jump = jump + 1 < jumps_.size() ? jumps_[jump + 1].position : UINT32_MAX;
            Ranks& ranks = piece.ranks.at(jumps_[jump].region);
            if (ranks.count == 0) ranks.first = jumps_[jump].rank + (position - jumps_[jump].position);
            ranks.count += std::min(next_jump, end) - position;
            position = std::min(next_jump, end);
            ++piece.jumps;
            if (position == next_jump) ++jump;
        }
        all.push_back(piece);
    }
    return all;
}

}  // namespace cuzk::cuda
