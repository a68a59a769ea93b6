#include "gadgets/boolean.hpp"

namespace cuzk::gadgets {

using namespace r1cs;

namespace {

Bit bit_or(Recorder& recorder, Bit x, Bit y) { return !bit_and(recorder, !x, !y); }

/// Of a plain and a negated operand, the plain one goes in a.
void plain_first(Bit& x, Bit& y) {
    if (x.negated && !y.negated) std::swap(x, y);
}

}  // namespace

void enforce_boolean(Recorder& recorder, const Bits& bits) {
    for (const Bit bit : bits) recorder.enforce(!bit, bit, {});
}

Combination as_number(const Bits& bits) {
    Combination number;
    Fr weight = Fr::one();
    for (const Bit bit : bits) {
        number.add(weight, bit);
        weight += weight;
    }
    return number;
}

Bit bit_xor(Recorder& recorder, Bit x, Bit y) {
    if (x.is_constant()) return x.is(true) ? !y : y;
    if (y.is_constant()) return y.is(true) ? !x : x;
    plain_first(x, y);
    // The row is over the variables themselves; their negations pass to the result.
    const Bit p = Bit::of(x.var);
    const Bit q = Bit::of(y.var);
    const Bit result = recorder.gate(p, q, {}, [](bool u, bool v, bool /*unused*/) { return u != v; });
    recorder.enforce(p + p, q, p + q - result);
    return x.negated == y.negated ? result : !result;
}

Bit bit_and(Recorder& recorder, Bit x, Bit y) {
    if (x.is_constant()) return x.is(true) ? y : x;
    if (y.is_constant()) return y.is(true) ? x : y;
    plain_first(x, y);
    const Bit result = recorder.gate(x, y, {}, [](bool u, bool v, bool /*unused*/) { return u && v; });
    recorder.enforce(x, y, result);
    return result;
}

Bit bit_choice(Recorder& recorder, Bit x, Bit y, Bit z) {
    // A true x gets no shortcut.
    if (x.is(false)) return z;
    if (y.is(false)) return bit_and(recorder, !x, z);
    if (z.is(false)) return bit_and(recorder, x, y);
    if (z.is(true)) return bit_or(recorder, !x, y);
    if (y.is(true)) return bit_or(recorder, x, z);
    const Bit result = recorder.gate(x, y, z, [](bool u, bool v, bool w) { return u ? v : w; });
    recorder.enforce(y - z, x, result - z);
    return result;
}

Bit bit_majority(Recorder& recorder, Bit x, Bit y, Bit z) {
    if (x.is(false)) return bit_and(recorder, y, z);
    if (y.is(false)) return bit_and(recorder, x, z);
    if (z.is(false)) return bit_and(recorder, x, y);
    if (z.is(true)) return bit_or(recorder, x, y);
    if (y.is(true)) return bit_or(recorder, x, z);
    if (x.is(true)) return bit_or(recorder, y, z);
    // The result is yz + x·(y xor z). Its variable comes before that of yz, and its row after.
    const Bit result = recorder.gate(x, y, z, [](bool u, bool v, bool w) { return u ? v || w : v && w; });
    const Bit both = bit_and(recorder, y, z);
    recorder.enforce(both + both - y - z, x, both - result);
    return result;
}

}  // namespace cuzk::gadgets
