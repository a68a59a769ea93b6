// The vanilla proofs of a sector update.
#pragma once

#include "filecoin/opening.hpp"
#include "filecoin/request.hpp"
#include "filecoin/statement.hpp"

namespace cuzk::filecoin::snap {

struct ChallengeProof {
    Opening old_replica, new_data, new_replica;
};

struct PartitionProof {
    Fr comm_c;
    /// A whole level of the partition's part of the data tree, so that paths can stop there.
    std::vector<Fr> apex_leaves;
    std::vector<ChallengeProof> challenges;
};

struct Vanilla {
    UpdateStatement statement;
    std::vector<PartitionProof> partitions;
};

/// Checks every length and value, but no hash. Throws InputError.
Vanilla decode(const Request& request);
Request encode(const Vanilla& vanilla);

}  // namespace cuzk::filecoin::snap
