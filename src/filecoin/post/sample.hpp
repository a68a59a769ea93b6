#pragma once

#include "filecoin/forged_tree.hpp"
#include "filecoin/post/vanilla.hpp"

namespace cuzk::filecoin::post {

/// Valid vanilla proofs of sectors 1 to `sectors`. Each has a random tree of its own, as real sectors have; a shared
/// one would repeat scalars and flatter the MSMs.
Vanilla sample(CircuitId id, size_t sectors, const SeededValues& values);

}  // namespace cuzk::filecoin::post
