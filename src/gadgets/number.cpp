#include "gadgets/number.hpp"

#include <fmt/format.h>

#include "gadgets/boolean.hpp"

namespace cuzk::gadgets {

using namespace r1cs;

namespace {

/// Places a gadget of one row and one new variable.
Num place_number(Builder& circuit, std::string_view name, const Wires& arguments, const auto& gadget) {
    const auto wrapped = [&](Recorder& recorder, const Wires& in) { return Wires{.nums = {gadget(recorder, in)}}; };
    return circuit.place(name, arguments, wrapped).nums[0];
}

}  // namespace

void enforce_equal(Builder& circuit, Num a, Num b) {
    circuit.place("equal", {.nums = {a, b}}, [](Recorder& recorder, const Wires& in) {
        recorder.enforce(in.nums[0], Fr::one(), in.nums[1]);
        return Wires{};
    });
}

Num add(Builder& circuit, const Nums& terms) {
    return place_number(circuit, "add", {.nums = terms}, [](Recorder& recorder, const Wires& in) {
        Combination sum;
        for (const Num term : in.nums) sum += term;
        return recorder.product(sum, Fr::one());
    });
}

Num multiply(Builder& circuit, Num a, Num b) {
    return place_number(circuit, "multiply", {.nums = {a, b}},
                        [](Recorder& recorder, const Wires& in) { return recorder.product(in.nums[0], in.nums[1]); });
}

Num multiply(Builder& circuit, Num a, Bit b) {
    return place_number(circuit, "multiply", {.bits = {b}, .nums = {a}},
                        [](Recorder& recorder, const Wires& in) { return recorder.product(in.nums[0], in.bits[0]); });
}

Num scale_and_shift(Builder& circuit, Num x, uint64_t factor, uint64_t offset) {
    return place_number(circuit, fmt::format("{}x + {}", factor, offset), {.nums = {x}},
                        [&](Recorder& recorder, const Wires& in) {
                            return recorder.product(Fr(factor) * in.nums[0] + Fr(offset), Fr::one());
                        });
}

Num advised_public(Builder& circuit) {
    return place_number(circuit, "public", {}, [](Recorder& recorder, const Wires& /*in*/) {
        const Num num = recorder.advised();
        recorder.enforce(recorder.public_copy(num), Fr::one(), num);
        return num;
    });
}

Bits advised_bits(Builder& circuit, uint32_t count) {
    const auto gadget = [count](Recorder& recorder, const Wires& /*in*/) {
        const Bits bits = recorder.advised_bits(count);
        enforce_boolean(recorder, bits);
        return Wires{.bits = bits};
    };
    return circuit.place(fmt::format("{} advised bits", count), {}, gadget).bits;
}

Num pack(Builder& circuit, const Bits& bits) {
    return place_number(circuit, "pack", {.bits = bits}, [](Recorder& recorder, const Wires& in) {
        return recorder.product(as_number(in.bits), Fr::one());
    });
}

void pack_public(Builder& circuit, const Bits& bits) {
    circuit.place("pack public", {.bits = bits}, [](Recorder& recorder, const Wires& in) {
        const Num input = recorder.public_unknown();
        recorder.define(input, as_number(in.bits), Fr::one(), input);
        return Wires{};
    });
}

Bits unpack(Builder& circuit, Num num, UnpackRow row, uint32_t count) {
    const auto gadget = [&](Recorder& recorder, const Wires& in) {
        const Bits bits = recorder.low_bits(in.nums[0], count);
        enforce_boolean(recorder, bits);
        if (row == UnpackRow::difference) {
            recorder.enforce({}, {}, as_number(bits) - in.nums[0]);
        } else {
            recorder.enforce(as_number(bits), Fr::one(), in.nums[0]);
        }
        return Wires{.bits = bits};
    };
    return circuit.place(fmt::format("unpack {} by row {}", count, static_cast<int>(row)), {.nums = {num}}, gadget)
        .bits;
}

}  // namespace cuzk::gadgets
