// The sums over L, A and B for several witnesses, which read the key once for each group that fits the card.
#pragma once

#include "backend/cuda/bit_pass.hpp"
#include "backend/cuda/key_parts.hpp"
#include "backend/cuda/quotient/circuit_table.hpp"

namespace cuzk::cuda {

/// The steps of the sums over one leg of a pass. key_plan.cpp adds up the memory that they take.
class Summation {
public:
    /// What the steps use of a key.
    struct KeyView {
        const r1cs::Circuit& circuit;
        const CircuitTable& rows;
        const Table& rows_table;
        const Table& members;
        const PartFeeds& feeds;
        const KeyParts::Lease& lease;
    };

    /// Makes the table that says which slots have a point in each part.
    static TableBytes members_table(const r1cs::Circuit& circuit);

    Summation(Work& work, const KeyView& key, groth16::Leg leg);

    /// Whether so many witnesses fit the card together. If not, they go in groups, and each group reads the leg.
    bool reads_once(size_t witnesses) const;
    /// Adds each witness's sums over the leg to `sums`.
    void run(std::span<const r1cs::Witness* const> witnesses, std::span<groth16::Sums> sums) const;

private:
    using Witnesses = std::span<const r1cs::Witness* const>;

    void find_bases(Part part, std::span<const Portion> lists, const std::byte* members);
    /// Sums the bits during the MSMs over fields if points are streamed and both fit, and otherwise before them.
    void sum_bits_and_fields(Witnesses witnesses, std::span<groth16::Sums> sums) const;
    /// If `bits` is given, its pass goes on between the slices of the MSMs.
    void sum_fields(Arena arena, Witnesses witnesses, std::span<groth16::Sums> sums, BitPass* bits = nullptr) const;
    /// Whether a pass over so many witnesses' bits has chunks of a good size within these bytes.
    bool bits_fit(size_t witnesses, size_t bytes) const;
    /// Whether so many witnesses should share their MSMs within these bytes.
    bool fields_fit(size_t witnesses, size_t bytes) const;
    /// Returns the scratch memory without which so many witnesses should not share their MSMs.
    uint64_t fields_want(size_t witnesses) const;

    Work& work_;
    KeyView key_;
    Arena arena_;
    const std::byte* rows_table_;                 // On the card.
    PerPart<Bases> bit_bases_{}, field_bases_{};  // None for H.
};

}  // namespace cuzk::cuda
