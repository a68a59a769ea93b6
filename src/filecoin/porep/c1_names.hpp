// The members of C1 output whose names depend on the sector's size.
#pragma once

#include "filecoin/opening.hpp"
#include "filecoin/registered_proof.hpp"

namespace cuzk::filecoin::porep {

/// Always that of version 1, whatever the seal's type.
inline std::string proofs_variant(SectorSize size) { return SealType(static_cast<uint64_t>(size)).name(); }

inline std::string_view opening_variant(const SectorTree& tree) {
    return std::array{"Single", "Sub", "Top"}.at(tree.upper_tiers);
}

inline std::string_view tier_member(const SectorTree& tree, size_t tier) {
    return tree.upper_tiers == 0 ? "path" : std::array{"base_proof", "sub_proof", "top_proof"}.at(tier);
}

}  // namespace cuzk::filecoin::porep
