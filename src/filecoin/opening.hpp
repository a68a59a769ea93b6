// Merkle proofs as vanilla proofs carry them.
#pragma once

#include "filecoin/circuit_id.hpp"
#include "gadgets/merkle.hpp"

namespace cuzk::filecoin {

/// A claim that `leaf` lies under `root`.
struct Opening {
    Fr root, leaf;
    gadgets::MerklePath path;
};

/// One of a sector's trees. Large replicas are stored as several trees under one or two further levels, and encodings
/// list the path through each of those tiers apart.
struct SectorTree {
    gadgets::TreeShape shape;
    size_t upper_tiers = 0;

    /// Over the unsealed data.
    static SectorTree data(SectorSize size) { return {gadgets::TreeShape::sha256(tree_height(size))}; }
    /// Over a replica, or over the columns of its labels.
    static SectorTree replica(SectorSize size) {
        const size_t upper = size == SectorSize::gib64 ? 2 : size == SectorSize::gib32 ? 1 : 0;
        return {gadgets::TreeShape::poseidon(tree_height(size)), upper};
    }

    size_t tiers() const { return 1 + upper_tiers; }
    size_t levels_in(size_t tier) const { return tier == 0 ? shape.level_bits.size() - upper_tiers : 1; }
};

/// Keeps count of the levels of a path as a decoder or an encoder passes through them.
class LevelCursor {
public:
    explicit LevelCursor(const gadgets::TreeShape& shape) : shape_(shape) {}

    size_t arity() const { return shape_.arity(level_); }
    /// What an index at this level is worth in the position.
    uint64_t weight() const { return weight_; }
    uint64_t index(const gadgets::MerklePath& path) const { return path.position / weight_ % arity(); }
    std::span<const Fr> siblings(const gadgets::MerklePath& path) const {
        return std::span(path.siblings).subspan(siblings_below_, arity() - 1);
    }

    void advance() {
        weight_ *= arity();
        siblings_below_ += arity() - 1;
        ++level_;
    }

private:
    const gadgets::TreeShape& shape_;
    size_t level_ = 0;
    size_t siblings_below_ = 0;
    uint64_t weight_ = 1;
};

// These throw InputError; `what` names the opening.
void check_position(std::string_view what, const Opening& opening, uint64_t challenged);
void check_root(std::string_view what, const Fr& reached, std::string_view root_name, const Fr& root);

}  // namespace cuzk::filecoin
