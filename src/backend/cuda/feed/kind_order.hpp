#pragma once

#include "backend/cuda/kernels/decode.hpp"
#include "groth16/keys/key_order.hpp"

namespace cuzk::cuda {

/// Consecutive points of a list.
struct Positions {
    size_t first, count;
};

/// How many points the pieces of a list have. Nothing hides the upload of the first piece, so it may be smaller. Each
/// piece is then half as large again as the one before, up to the most.
struct PieceSizes {
    size_t most;
    size_t first = most;
};

/// Says for each point of a list which region it belongs to, and which rank it has among the points of its kind.
class KindOrder {
public:
    struct Ranks {
        uint32_t first = 0, count = 0;
    };

    /// Consecutive points of the list.
    struct Piece {
        uint32_t first, count;
        uint32_t first_jump, jumps;                              ///< The jumps that cover the piece.
        std::array<Ranks, groth16::all_regions.size()> ranks{};  ///< Its points in each region.
    };

    /// For a list whose points all belong to one region.
    explicit KindOrder(groth16::Region region);
    /// For the private points of a query, in the order of a `.params` file.
    KindOrder(const r1cs::Circuit& circuit, const r1cs::Selection& selection);

    /// Returns an upper bound on the size of `jumps` for any query of the circuit.
    static size_t most_bytes(const r1cs::Circuit& circuit);

    std::span<const gpu::Jump> jumps() const { return jumps_; }
    /// Cuts the points into pieces of these sizes, and a last one.
    std::vector<Piece> pieces(Positions points, PieceSizes sizes) const;

private:
    std::vector<gpu::Jump> jumps_;
};

}  // namespace cuzk::cuda
