#include "filecoin/porep/graph.hpp"

#include "base/hash.hpp"
#include "filecoin/porep/chacha.hpp"

namespace cuzk::filecoin::porep {

Graph::Graph(uint64_t nodes, const Bytes32& porep_id, bool legacy)
    : nodes_(nodes),
      legacy_(legacy),
      drg_seed_(sha256({as_bytes("Filecoin_DRSample"), porep_id})),
      feistel_keys_(std::bit_cast<decltype(feistel_keys_)>(sha256({as_bytes("Filecoin_Feistel"), porep_id}))) {}

Graph::Parents Graph::parents(uint32_t node) const {
    Parents parents{};
    if (node > 1) {
        // One DRG parent is the node before: the last in API 1.0, and the first since.
        const std::span drg = std::span(parents).first(SealShape::drg_parents);
        (legacy_ ? drg.back() : drg.front()) = node - 1;
        sample_drg(node, drg.subspan(legacy_ ? 0 : 1, drg.size() - 1));
    }
    constexpr uint64_t degree = SealShape::expander_parents;
    for (size_t i = 0; i < degree; ++i) {
        const uint64_t edge = permute_edge(node * degree + i);
        // API 1.0 cut the edge to 32 bits too early, so its parents lie in the first 16 GiB.
        parents[SealShape::drg_parents + i] = static_cast<uint32_t>((legacy_ ? edge & UINT32_MAX : edge) / degree);
    }
    return parents;
}

/// Bucket sampling. In a graph with a vertex for each sampled edge, pick a power of two, then a distance near it.
void Graph::sample_drg(uint32_t node, std::span<uint32_t> parents) const {
    Bytes32 key = drg_seed_;
    std::ranges::copy(little_endian(node), key.end() - sizeof node);
    const ChaCha stream(8, key, {});
    uint32_t drawn = 0;
    const auto draw_below = [&](uint64_t bound) {
        return from_little_endian<uint64_t>(stream.item<8>(drawn++)) % bound;
    };

    const uint64_t vertex = node * parents.size();
    for (uint32_t& parent : parents) {
        const uint64_t bucket = 1 + draw_below(static_cast<uint64_t>(std::bit_width(vertex - 1)));
        const uint64_t farthest = std::min(vertex, uint64_t{1} << bucket);
        const uint64_t nearest = std::max<uint64_t>(2, farthest / 2);
        const uint64_t distance = nearest + draw_below(farthest - nearest + 1);
        parent = static_cast<uint32_t>((vertex - distance) / parents.size());
    }
}

/// Three Feistel rounds permute the numbers below a power of four; repeating them until the result is an edge
/// permutes the edges.
uint64_t Graph::permute_edge(uint64_t edge) const {
    const uint64_t edges = nodes_ * SealShape::expander_parents;
    const auto half_bits = (std::bit_width(edges - 1) + 1) / 2;
    const uint64_t half_mask = (uint64_t{1} << half_bits) - 1;
    do {
        uint64_t left = edge >> half_bits;
        uint64_t right = edge & half_mask;
        for (const uint64_t key : std::span(feistel_keys_).first(3)) {
            const auto block = std::bit_cast<std::array<uint8_t, 16>>(std::array{big_endian(right), big_endian(key)});
            left ^= from_big_endian<uint64_t>(blake2b_512(block)) & half_mask;
            std::swap(left, right);
        }
        edge = left << half_bits | right;
    } while (edge >= edges);
    return edge;
}

}  // namespace cuzk::filecoin::porep
