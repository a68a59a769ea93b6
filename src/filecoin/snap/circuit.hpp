// The SnapDeals circuit, and its twin on values, which checks vanilla proofs while it collects the circuit's advice.
#pragma once

#include "filecoin/snap/vanilla.hpp"

namespace cuzk::filecoin::snap {

void build_circuit(r1cs::Builder& circuit, SectorSize size);

/// For each partition. Throws InputError, naming the challenge, unless all of them will give valid proofs.
std::vector<r1cs::Advice> advise(const Vanilla& vanilla);

}  // namespace cuzk::filecoin::snap
