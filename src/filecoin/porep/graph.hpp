// The graph along which a sector is labelled.
#pragma once

#include "base/bytes.hpp"
#include "filecoin/shapes.hpp"

namespace cuzk::filecoin::porep {

class Graph {
public:
    /// The DRG parents, which lie earlier in the same layer, then the expander parents, from the layer before.
    using Parents = std::array<uint32_t, SealShape::parents>;

    /// `legacy` is for API 1.0.
    Graph(uint64_t nodes, const Bytes32& porep_id, bool legacy);

    Parents parents(uint32_t node) const;

private:
    void sample_drg(uint32_t node, std::span<uint32_t> parents) const;
    uint64_t permute_edge(uint64_t edge) const;

    uint64_t nodes_;
    bool legacy_;
    Bytes32 drg_seed_;
    std::array<uint64_t, 4> feistel_keys_;
};

}  // namespace cuzk::filecoin::porep
