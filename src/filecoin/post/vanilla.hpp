// The vanilla proofs of a WindowPoSt or a WinningPoSt.
#pragma once

#include "filecoin/opening.hpp"
#include "filecoin/request.hpp"
#include "filecoin/statement.hpp"

namespace cuzk::filecoin::post {

struct SectorProof {
    std::vector<Opening> openings;
    Fr comm_c, comm_r_last;
};

struct Vanilla {
    PostStatement statement;
    std::vector<SectorProof> sectors;  ///< In the order of the statement's.
};

/// Checks every length and value, but no hash. Throws InputError.
Vanilla decode(const Request& request);
Request encode(const Vanilla& vanilla);

}  // namespace cuzk::filecoin::post
