// The sums over the bits of B, L and A. While their points are streamed the card is mostly idle, so the pass goes a
// piece at a time, and its caller can do other work in between.
#pragma once

#include <variant>

#include "backend/cuda/key_plan.hpp"
#include "backend/cuda/msm/bit_sum.hpp"

namespace cuzk::cuda {

/// Returns the part's name in spans.
constexpr const char* letter_of(Part part) {
    return PerPart<const char*>{{"h", "b", "a", "l"}}.items.at(static_cast<size_t>(part));
}

/// Adds each total to its witness's sum over the part.
void add_to_sums(std::span<groth16::Sums> sums, Part part, const std::vector<G1>& totals);
void add_to_sums(std::span<groth16::Sums> sums, Part part, const std::vector<G2>& totals);

class BitPass {
public:
    /// Uploads the witnesses' bits, and begins to read the first part. Each part's totals are added to `sums` when it
    /// has been read. The pass has the arena to itself until the last part has been read.
    BitPass(Work& work, Arena arena, const PerPart<Bases>& bases, std::span<const r1cs::Witness* const> witnesses,
            std::span<groth16::Sums> sums);

    /// Adds one piece, if the part that is being read has any left. It interrupts the work's current span.
    void add_piece();
    /// Adds pieces until this part has been read, and begins to read the next.
    void finish_through(Part part);
    void finish() { finish_through(summed_parts.back()); }

private:
    void begin_part();

    Work& work_;
    const PerPart<Bases>& bases_;
    std::span<groth16::Sums> sums_;
    std::vector<const uint32_t*> bits_;
    Arena arena_;
    size_t parts_done_ = 0;
    std::optional<std::variant<BitSums<Fp>, BitSums<Fp2>>> reading_;  // Empty when all parts are done.
};

}  // namespace cuzk::cuda
