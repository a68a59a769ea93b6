#pragma once

#include "filecoin/forged_tree.hpp"
#include "filecoin/snap/vanilla.hpp"

namespace cuzk::filecoin::snap {

/// Valid vanilla proofs of an update. Its challenges depend on comm_r_new, so all three trees must be whole: the old
/// replica and the data are periodic. Their repeated values touch only the 1.2% of variables that are not bits.
Vanilla sample(SectorSize size, const SeededValues& values);

}  // namespace cuzk::filecoin::snap
