// A node's label in one layer is a hash of its parents' labels.
#pragma once

#include "algebra/field.hpp"
#include "filecoin/shapes.hpp"

namespace cuzk::filecoin::porep {

/// Calls `label_of(parent, layer)` once for each label that a node's label in `layer` depends on, and returns the
/// results in the order in which they are hashed. Layers count from 0, and the first has no expander parents.
template <class LabelOf>
auto hashed_parents(size_t layer, const LabelOf& label_of) {
    const size_t distinct = layer == 0 ? SealShape::drg_parents : SealShape::parents;
    std::vector<decltype(label_of(layer, layer))> labels;
    labels.reserve(SealShape::hashed_parents);
    for (size_t i = 0; i < SealShape::hashed_parents; ++i) {
        labels.push_back(i >= distinct ? labels[i - distinct]
                                       : label_of(i, i < SealShape::drg_parents ? layer : layer - 1));
    }
    return labels;
}

Fr label(const Fr& replica_id, size_t layer, uint64_t node, std::span<const Fr> hashed_parents);

}  // namespace cuzk::filecoin::porep
