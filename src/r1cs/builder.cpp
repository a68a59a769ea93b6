#include "r1cs/builder.hpp"

#include "base/error.hpp"
#include "r1cs/density.hpp"

namespace cuzk::r1cs {
namespace {

bool solves_row_by_row(const Template& shape) {
    if (shape.bit_ports + shape.own_bits != 0 || !shape.inputs.empty()) return false;
    for (uint32_t i = 0; i < shape.steps.size(); ++i) {
        const auto* solve = std::get_if<step::Solve>(&shape.steps[i]);
        if (solve == nullptr || solve->row != i || solve->target != shape.field_ports + i || solve->negated)
            return false;
    }
    return true;
}

}  // namespace

Wires Builder::place(std::string_view name, const Wires& arguments, const Gadget& gadget) {
    const Instance instance = append(find_template(name, arguments, gadget), arguments);
    Wires outputs = circuit_.template_of(instance).outputs;
    for (Bit& bit : outputs.bits) bit.var = circuit_.slot(instance, bit.var);
    for (Num& num : outputs.nums) num.var = circuit_.slot(instance, num.var);
    return outputs;
}

Num Builder::defer(std::string_view name, Nums arguments, const DeferredGadget& gadget) {
    arguments.push_back({Var::field(circuit_.stored_fields)});  // The slot that `advised` is about to take.
    const Wires wires{.nums = std::move(arguments)};
    const uint32_t index = find_template(name, wires, [&](Recorder& recorder, const Wires& ports) {
        gadget(recorder, std::span(ports.nums).first(ports.nums.size() - 1), ports.nums.back());
        return Wires{};
    });
    Template& shape = circuit_.templates[index];
    invariant(shape.deferred || solves_row_by_row(shape), "row i of a deferred template defines its variable i");
    shape.deferred = true;
    append(index, wires);
    return advised();
}

Nums Builder::advised(size_t count) {
    const auto allocate = [count](Recorder& recorder, const Wires& /*ports*/) {
        Nums nums(count);
        for (Num& num : nums) num = recorder.advised();
        return Wires{.nums = nums};
    };
    return place("advice " + std::to_string(count), {}, allocate).nums;
}

void Builder::start_block() {
    // Blocks are solved at the same time, so no two may share a word of bits.
    circuit_.bit_slots =
        static_cast<uint32_t>(divide_up(circuit_.bit_slots, BitVector::word_bits) * BitVector::word_bits);
    block_start_ = {circuit_.bit_slots, circuit_.stored_fields};
    if (circuit_.blocks.empty()) prologue_end_ = block_start_;
    circuit_.blocks.push_back(static_cast<uint32_t>(circuit_.instances.size()));
}

Circuit Builder::finish() && {
    block_start_ = {};  // The input rows compute nothing, so they may read any block.
    for (const Var input : std::vector(circuit_.inputs)) {
        const Wires arguments = input.is_field() ? Wires{.nums = {{input}}} : Wires{};
        place("input row", arguments, [](Recorder& recorder, const Wires& ports) {
            recorder.enforce(ports.nums.empty() ? Combination(Fr::one()) : ports.nums[0], {}, {});
            return Wires{};
        });
    }
    for (Instance& instance : circuit_.instances) {
        if (circuit_.template_of(instance).deferred) instance.first_field += circuit_.stored_fields;
    }
    circuit_.aux = all_private_variables(circuit_);
    circuit_.in_a = private_variables_in(circuit_, Side::a);
    circuit_.in_b = private_variables_in(circuit_, Side::b);
    return std::move(circuit_);
}

uint32_t Builder::find_template(std::string_view name, const Wires& arguments, const Gadget& gadget) {
    std::string key = std::string(name) + '/' + std::to_string(arguments.nums.size()) + '/';
    for (const Bit bit : arguments.bits) key += (bit.is_constant() ? "10" : "+-")[bit.negated ? 1 : 0];
    const auto [entry, is_new] = template_index_.try_emplace(std::move(key), circuit_.templates.size());
    if (is_new) {
        Recorder recorder(arguments);
        Wires outputs = gadget(recorder, recorder.ports());
        circuit_.templates.push_back(std::move(recorder).finish(std::move(outputs)));
    }
    return entry->second;
}

Instance Builder::append(uint32_t template_index, const Wires& arguments) {
    const Template& shape = circuit_.templates[template_index];
    uint32_t& fields = shape.deferred ? circuit_.deferred_fields : circuit_.stored_fields;
    const Instance instance{template_index,     circuit_.rows, static_cast<uint32_t>(circuit_.ports.size()),
                            circuit_.bit_slots, fields,        circuit_.advice};
    const auto connect = [&](Var slot) {
        invariant(is_visible(slot), "a block reads nothing from another block");
        circuit_.ports.push_back(slot.index());
    };
    for (const Bit bit : arguments.bits) {
        if (!bit.is_constant()) connect(bit.var);
    }
    for (const Num num : arguments.nums) connect(num.var);

    circuit_.instances.push_back(instance);
    circuit_.rows += shape.rows();
    circuit_.bit_slots += shape.own_bits;
    circuit_.advice += shape.advice;
    fields += shape.own_fields;
    for (const Var input : shape.inputs) circuit_.inputs.push_back(circuit_.slot(instance, input));
    return instance;
}

bool Builder::is_visible(Var slot) const {
    const auto kind = slot.is_field() ? &Mark::field : &Mark::bit;
    return slot.index() < prologue_end_.*kind || slot.index() >= block_start_.*kind;
}

}  // namespace cuzk::r1cs
