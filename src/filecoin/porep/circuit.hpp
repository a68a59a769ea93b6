// The PoRep circuit, and its twin on values, which checks a C1 output while it collects the circuit's advice.
#pragma once

#include "filecoin/porep/c1.hpp"

namespace cuzk::filecoin::porep {

void build_circuit(r1cs::Builder& circuit, SectorSize size);

/// For each partition. Throws InputError, naming the challenge, unless all of them will give valid proofs.
std::vector<r1cs::Advice> advise(const C1& c1);

}  // namespace cuzk::filecoin::porep
