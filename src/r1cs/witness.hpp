// From advice to the values of all variables, and from those to the values of rows.
#pragma once

#include "r1cs/circuit.hpp"

namespace cuzk::r1cs {

/// What a circuit cannot compute for itself, in the order in which it asks.
using Advice = std::vector<Fr>;

/// The values of the bit slots and of the stored field slots.
struct Witness {
    BitVector bits;
    std::vector<Fr> fields;
};

/// Runs the steps of every instance that is not deferred, block beside block. It checks no row.
Witness solve(const Circuit& circuit, const Advice& advice);

/// The bytes that a witness of this circuit takes.
size_t witness_bytes(const Circuit& circuit);

/// The values of one instance's frame.
class Frame {
public:
    /// Takes the instance's variables from a solved witness, or computes them if it is deferred.
    void load(const Circuit& circuit, const Instance& instance, const Witness& witness);
    /// Computes the instance's variables from its ports and its advice, and stores them in the witness.
    void solve(const Circuit& circuit, const Instance& instance, const Advice& advice, Witness& witness);

    Fr evaluate(uint32_t row, Side side) const;
    std::span<const Fr> own_fields() const { return std::span(fields_).subspan(shape_->field_ports); }

private:
    void read(const Circuit& circuit, const Instance& instance, const Witness& witness, bool own_too);
    void run_steps(std::span<const Fr> advice);

    const Template* shape_ = nullptr;
    std::vector<uint8_t> bits_;
    std::vector<Fr> fields_;
};

}  // namespace cuzk::r1cs
