// The sums over L, A and B for several witnesses, which read each point of the key once.
#pragma once

#include "backend/cuda/key_parts.hpp"
#include "backend/cuda/msm/bases.hpp"
#include "backend/cuda/quotient/circuit_table.hpp"

namespace cuzk::cuda {

/// The steps of one call of `PlacedKey::sums`. key_plan.cpp adds up the memory that they take.
class Summation {
public:
    /// What the steps use of a key.
    struct KeyView {
        const r1cs::Circuit& circuit;
        const CircuitTable& rows;
        const Table& rows_table;
        const Table& members;
        const KeyParts& parts;
        const KeyParts::Lease& lease;
    };

    /// Makes the table that says which slots have a point in each part.
    static TableBytes members_table(const r1cs::Circuit& circuit);

    Summation(Work& work, const KeyView& key);

    std::vector<groth16::Sums> run(std::span<const r1cs::Witness* const> witnesses) const;

private:
    using Witnesses = std::span<const r1cs::Witness* const>;

    struct PartBases {
        Bases bits, fields;
    };

    PartBases bases_of(Part part, const std::byte* members);
    void sum_bits(Witnesses witnesses, std::span<groth16::Sums> sums) const;
    void sum_fields(Witnesses witnesses, std::span<groth16::Sums> sums) const;
    /// Returns the scratch memory without which so many witnesses should not share their MSMs.
    uint64_t fields_want(size_t witnesses) const;

    Work& work_;
    KeyView key_;
    Arena arena_;
    PerPart<PartBases> bases_;  // None for H.
};

}  // namespace cuzk::cuda
