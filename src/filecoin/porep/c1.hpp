// The output of commit phase 1: JSON from Rust or from Go, bare or inside Curio's wrapper.
#pragma once

#include "filecoin/opening.hpp"
#include "filecoin/statement.hpp"

namespace cuzk::filecoin::porep {

/// A node's label in every layer, and the way from their hash to comm_c.
struct Column {
    std::vector<Fr> labels;
    Opening opening;
};

struct ChallengeProof {
    Opening data;
    Opening replica;
    Column column;
    std::vector<Column> parents;  ///< In the order of Graph::Parents.
};

struct C1 {
    SealStatement statement;
    Fr replica_id;
    std::vector<ChallengeProof> challenges;  ///< Of all partitions.
};

/// Checks every length and value, but no hash. The C1 output names neither miner nor sector. Throws InputError.
C1 decode_c1(std::string_view text, uint64_t miner_id, uint64_t sector_number);

/// Wrapped, as Curio sends it.
std::string encode_c1(const C1& c1);

}  // namespace cuzk::filecoin::porep
