// A circuit is a list of template instances. It takes megabytes where its matrices would take tens of gigabytes.
//
// Variables live in two arrays of slots. Bit slots begin with the constant one and have gaps. Field slots hold first
// the stored fields, public inputs among them, then the deferred ones.
#pragma once

#include "algebra/domain.hpp"
#include "r1cs/bit_vector.hpp"
#include "r1cs/template.hpp"

namespace cuzk::r1cs {

/// One use of a template: where its rows, variables and advice begin.
struct Instance {
    uint32_t template_index;
    uint32_t first_row;
    uint32_t first_port;  ///< In Circuit::ports: the slots of its bit ports, then of its field ports.
    uint32_t first_bit;
    uint32_t first_field;
    uint32_t first_advice;
};

/// Some of the private variables.
struct Selection {
    Subset bits;
    Subset fields;

    size_t size() const { return bits.size() + fields.size(); }
    const Subset& of_kind(Var var) const { return var.is_field() ? fields : bits; }
};

struct Circuit {
    std::vector<Template> templates;
    std::vector<Instance> instances;  ///< In order of row. The last ones are Groth16's rows for the public inputs.
    std::vector<uint32_t> ports;
    /// The first instance of each block. A block reads its own variables and those from before the first block.
    std::vector<uint32_t> blocks;

    uint32_t rows = 0;  ///< With the input rows.
    uint32_t bit_slots = 1;
    uint32_t stored_fields = 0;
    uint32_t deferred_fields = 0;
    uint32_t advice = 0;

    std::vector<Var> inputs{Var::one()};
    Selection aux;   ///< All private variables,
    Selection in_a;  ///< those that occur in the a of some row,
    Selection in_b;  ///< and in b, where the constant is the only public one.

    uint32_t constraints() const { return rows - static_cast<uint32_t>(inputs.size()); }
    uint32_t field_slots() const { return stored_fields + deferred_fields; }
    Domain domain() const { return Domain(rows); }

    /// All slots as one array, bits first.
    size_t slots() const { return size_t{bit_slots} + field_slots(); }
    size_t place(Var slot) const { return slot.is_field() ? size_t{bit_slots} + slot.index() : slot.index(); }

    const Template& template_of(const Instance& instance) const { return templates[instance.template_index]; }

    /// The slot that `var` of the instance's frame stands for.
    Var slot(const Instance& instance, Var var) const {
        const Template& shape = template_of(instance);
        const uint32_t i = var.index();
        if (var.is_field()) {
            return Var::field(shape.owns(var) ? instance.first_field + (i - shape.field_ports)
                                              : ports[instance.first_port + shape.bit_ports + i]);
        }
        if (shape.owns(var)) return Var::bit(instance.first_bit + (i - shape.first_own_bit()));
        return var == Var::one() ? var : Var::bit(ports[instance.first_port + i - 1]);
    }

    /// The private variables in the order in which keys list them.
    std::vector<Run> aux_order() const;

    /// The terms of all constraints.
    uint64_t nonzeros() const;
};

}  // namespace cuzk::r1cs
