// What the chain knows when it checks a proof.
#pragma once

#include <variant>

#include "algebra/field.hpp"
#include "filecoin/registered_proof.hpp"

namespace cuzk::filecoin {

struct SealStatement {
    SealType type;
    uint64_t miner_id;
    uint64_t sector_number;
    Fr comm_r, comm_d;
    Bytes32 ticket, seed;

    CircuitId circuit() const { return {ProofKind::porep, type.size()}; }
};

struct UpdateStatement {
    UpdateType type;
    Fr comm_r_old, comm_r_new, comm_d_new;

    CircuitId circuit() const { return {ProofKind::snap, type.size()}; }
};

/// For one partition of a WindowPoSt, or for a WinningPoSt.
struct PostStatement {
    struct Sector {
        uint64_t number;
        Fr comm_r;
    };

    PostType type;
    uint64_t miner_id;  ///< No public input depends on it.
    Fr randomness;
    uint32_t partition_index;
    std::vector<Sector> sectors;  ///< In any order. The chain takes them by number, and each once.

    CircuitId circuit() const { return type.circuit(); }
};

using Statement = std::variant<SealStatement, UpdateStatement, PostStatement>;

inline CircuitId circuit_of(const Statement& statement) {
    return std::visit([](const auto& specific) { return specific.circuit(); }, statement);
}

/// For each partition, without the constant.
using PublicInputs = std::vector<std::vector<Fr>>;

}  // namespace cuzk::filecoin
