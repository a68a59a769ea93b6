#pragma once

#include <functional>

#include "r1cs/circuit.hpp"
#include "r1cs/recorder.hpp"

namespace cuzk::r1cs {

/// Writes a circuit as a sequence of gadgets. It never sees a value: what a prover must supply is *advice*, a list of
/// field elements in the order in which the circuit asks for them.
class Builder {
public:
    using Gadget = std::function<Wires(Recorder&, const Wires& ports)>;
    using DeferredGadget = std::function<void(Recorder&, std::span<const Num> ports, Num result)>;

    /// Appends an instance and returns its outputs. `gadget` runs only for the first use of each name and pattern of
    /// constant and negated bits, so the name must spell out whatever else the gadget depends on.
    Wires place(std::string_view name, const Wires& arguments, const Gadget& gadget);

    /// Appends a deferred instance, and after it one advised variable: the result, which its last row checks.
    Num defer(std::string_view name, Nums arguments, const DeferredGadget& gadget);

    /// `count` advised variables.
    Nums advised(size_t count);
    Num advised() { return advised(1)[0]; }

    /// Begins a part that reads nothing from earlier blocks, and so can be solved beside them.
    void start_block();

    /// Adds the row that Groth16 needs for each public input.
    Circuit finish() &&;

private:
    uint32_t find_template(std::string_view name, const Wires& arguments, const Gadget& gadget);
    Instance append(uint32_t template_index, const Wires& arguments);
    bool is_visible(Var slot) const;

    struct Mark {
        uint32_t bit = 0, field = 0;
    };

    Circuit circuit_;
    std::unordered_map<std::string, uint32_t> template_index_;
    Mark prologue_end_;
    Mark block_start_;
};

}  // namespace cuzk::r1cs
