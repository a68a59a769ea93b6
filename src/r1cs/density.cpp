#include "r1cs/density.hpp"

#include <functional>

#include "base/error.hpp"

namespace cuzk::r1cs {
namespace {

struct Marks {
    BitVector bits;
    BitVector fields;

    void set(Var var) { (var.is_field() ? fields : bits).set(var.index()); }
    bool has(Var var) const { return (var.is_field() ? fields : bits)[var.index()]; }
};

/// The marked variables of a template: its own, counted from zero, and its ports.
struct FrameMarks {
    Marks own;
    std::vector<Var> ports;
};

FrameMarks split(const Template& shape, const std::vector<bool>& marked) {
    FrameMarks marks{{BitVector(shape.own_bits), BitVector(shape.own_fields)}, {}};
    for (uint32_t place = 0; place < shape.frame_size(); ++place) {
        if (!marked[place]) continue;
        const Var var = shape.var_at(place);
        if (!shape.owns(var)) {
            marks.ports.push_back(var);
        } else if (var.is_field()) {
            marks.own.fields.set(var.index() - shape.field_ports);
        } else {
            marks.own.bits.set(var.index() - shape.first_own_bit());
        }
    }
    return marks;
}

/// Marks the slots that stand for what `mark_frame` marks in some instance's frame.
Marks mark_slots(const Circuit& circuit, const std::function<std::vector<bool>(const Template&)>& mark_frame) {
    std::vector<FrameMarks> frames;
    frames.reserve(circuit.templates.size());
    for (const Template& shape : circuit.templates) frames.push_back(split(shape, mark_frame(shape)));

    Marks marks{BitVector(circuit.bit_slots), BitVector(circuit.field_slots())};
    for (const Instance& instance : circuit.instances) {
        const FrameMarks& frame = frames[instance.template_index];
        marks.bits.merge(instance.first_bit, frame.own.bits);
        marks.fields.merge(instance.first_field, frame.own.fields);
        for (const Var port : frame.ports) marks.set(circuit.slot(instance, port));
    }
    return marks;
}

Selection without_inputs(const Circuit& circuit, Marks marks) {
    for (const Var input : circuit.inputs) (input.is_field() ? marks.fields : marks.bits).reset(input.index());
    return {Subset(marks.bits), Subset(marks.fields)};
}

}  // namespace

Selection all_private_variables(const Circuit& circuit) {
    const auto whole_frame = [](const Template& shape) { return std::vector<bool>(shape.frame_size(), true); };
    return without_inputs(circuit, mark_slots(circuit, whole_frame));
}

Selection private_variables_in(const Circuit& circuit, Side side) {
    Marks marks = mark_slots(circuit, [side](const Template& shape) {
        std::vector<bool> occurs(shape.frame_size());
        for (uint32_t row = 0; row < shape.rows(); ++row) {
            for (const Term& term : shape.side(row, side)) occurs[shape.place(term.var)] = true;
        }
        return occurs;
    });
    if (side == Side::b) {
        for (const Var input : circuit.inputs) {
            invariant(marks.has(input) == (input == Var::one()), "b holds the constant and no other public input");
        }
    }
    return without_inputs(circuit, std::move(marks));
}

}  // namespace cuzk::r1cs
