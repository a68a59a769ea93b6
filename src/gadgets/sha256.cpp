#include "gadgets/sha256.hpp"

#include "gadgets/boolean.hpp"
#include "gadgets/number.hpp"

namespace cuzk::gadgets {

using namespace r1cs;

namespace {

constexpr unsigned word_bits = 32;
constexpr unsigned block_bits = 512;
constexpr unsigned state_bits = 256;

// FIPS 180-4, sections 4.2.2 and 5.3.3.
constexpr std::array<uint32_t, 64> round_constants = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
constexpr std::array<uint32_t, 8> initial_state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                                   0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

/// 32 bits, the least significant first.
using Word = Bits;
/// Words whose sum has not been taken yet.
using Sum = std::vector<Word>;

Word constant_word(uint32_t value) {
    const Bits bits = constant_bits(value, word_bits);
    return {bits.rbegin(), bits.rend()};
}

Word rotated(Word word, int by) {
    std::ranges::rotate(word, word.begin() + by);
    return word;
}

Word shifted(const Word& word, int by) {
    Word result(word.begin() + by, word.end());
    result.resize(word_bits);
    return result;
}

Sum joined(Sum sum, const Sum& more) {
    sum.insert(sum.end(), more.begin(), more.end());
    return sum;
}

/// Sums modulo 2^32. Each is an equation of under 36 bits, so several are set side by side in one row.
class Adder {
public:
    explicit Adder(Recorder& recorder) : recorder_(recorder) {}

    Word add(const Sum& operands) {
        if (operands.size() == 1) return operands[0];
        if (const auto constant = constant_sum(operands)) return constant_word(*constant);

        // The width follows from the number of operands, even where some are constant.
        const auto width = static_cast<uint32_t>(std::bit_width(operands.size() * uint64_t{UINT32_MAX}));
        Bits total = recorder_.sum_bits(operands, width);
        enforce_boolean(recorder_, total);
        if (used_ + width >= row_capacity) flush();
        const Fr offset = Fr(2).pow(used_);
        for (const Word& operand : operands) operands_ += offset * as_number(operand);
        totals_ += offset * as_number(total);
        used_ += width;

        total.resize(word_bits);
        return total;
    }

    void flush() {
        if (used_ != 0) recorder_.enforce(operands_, Fr::one(), totals_);
        operands_ = totals_ = {};
        used_ = 0;
    }

private:
    static constexpr uint32_t row_capacity = scalar_bits - 1;

    static std::optional<uint32_t> constant_sum(const Sum& operands) {
        uint32_t sum = 0;
        for (const Word& operand : operands) {
            for (unsigned i = 0; i < word_bits; ++i) {
                if (!operand[i].is_constant()) return std::nullopt;
                if (operand[i].is(true)) sum += 1U << i;
            }
        }
        return sum;
    }

    Recorder& recorder_;
    Combination operands_, totals_;
    uint32_t used_ = 0;
};

/// The compression function, with the names of FIPS 180-4.
class Compression {
public:
    explicit Compression(Recorder& recorder) : recorder_(recorder), adder_(recorder) {}

    /// Takes the 8 words of the state and the 16 of the block; returns the new state.
    std::vector<Word> run(std::span<const Word> state, std::span<const Word> block) {
        const std::vector<Word> w = schedule(block);

        // a and e are summed only when the next round needs them, so their last sums can take in the old state.
        Sum a_sum = {state[0]};
        Sum e_sum = {state[4]};
        auto [b, c, d, f, g, h] = std::array{state[1], state[2], state[3], state[5], state[6], state[7]};
        for (size_t t = 0; t < w.size(); ++t) {
            const Word e = adder_.add(e_sum);
            const Sum t1 = {h, xor3(rotated(e, 6), rotated(e, 11), rotated(e, 25)), bitwise(bit_choice, e, f, g),
                            constant_word(round_constants[t]), w[t]};
            const Word a = adder_.add(a_sum);
            const Sum t2 = {xor3(rotated(a, 2), rotated(a, 13), rotated(a, 22)), bitwise(bit_majority, a, b, c)};
            e_sum = joined(t1, {d});
            a_sum = joined(t1, t2);
            h = std::exchange(g, std::exchange(f, e));
            d = std::exchange(c, std::exchange(b, a));
        }

        std::vector<Word> next;
        for (const Sum& sum : std::vector<Sum>{a_sum, {b}, {c}, {d}, e_sum, {f}, {g}, {h}}) {
            next.push_back(adder_.add(joined(sum, {state[next.size()]})));
        }
        adder_.flush();
        return next;
    }

private:
    std::vector<Word> schedule(std::span<const Word> block) {
        std::vector<Word> w(block.begin(), block.end());
        for (size_t t = w.size(); t < round_constants.size(); ++t) {
            const Word sigma0 = xor3(rotated(w[t - 15], 7), rotated(w[t - 15], 18), shifted(w[t - 15], 3));
            const Word sigma1 = xor3(rotated(w[t - 2], 17), rotated(w[t - 2], 19), shifted(w[t - 2], 10));
            w.push_back(adder_.add({w[t - 16], sigma0, w[t - 7], sigma1}));
        }
        return w;
    }

    Word bitwise(auto gate, const auto&... words) {
        Word result(word_bits);
        for (unsigned i = 0; i < word_bits; ++i) result[i] = gate(recorder_, words[i]...);
        return result;
    }

    Word xor3(const Word& x, const Word& y, const Word& z) { return bitwise(bit_xor, bitwise(bit_xor, x, y), z); }

    Recorder& recorder_;
    Adder adder_;
};

/// From the state followed by a block, to the next state.
Wires compress(Recorder& recorder, const Wires& in) {
    std::vector<Word> words;
    for (auto bit = in.bits.begin(); bit != in.bits.end(); bit += word_bits) {
        std::ranges::reverse(words.emplace_back(bit, bit + word_bits));
    }
    const size_t state_words = initial_state.size();
    Wires out;
    for (const Word& word :
         Compression(recorder).run(std::span(words).first(state_words), std::span(words).subspan(state_words))) {
        out.bits.insert(out.bits.end(), word.rbegin(), word.rend());
    }
    return out;
}

/// Turns little-endian bits into message bits, and back.
void reverse_each_byte(Bits& bits) {
    for (auto byte = bits.begin(); byte != bits.end(); byte += 8) std::reverse(byte, byte + 8);
}

}  // namespace

Bits message_bits(Builder& circuit, Num num) {
    Bits bits = unpack(circuit, num, UnpackRow::difference);
    bits.resize(state_bits);
    reverse_each_byte(bits);
    return bits;
}

Bits constant_bits(uint64_t value, unsigned width) {
    Bits bits;
    while (width-- > 0) bits.push_back(Bit::constant((value >> width & 1) != 0));
    return bits;
}

Num sha256_scalar(Builder& circuit, Bits message) {
    const Bits length = constant_bits(message.size(), 64);
    message.push_back(Bit::constant(true));
    message.resize(divide_up(message.size() + length.size(), block_bits) * block_bits - length.size());
    append(message, length);

    Bits state;
    for (const uint32_t word : initial_state) append(state, constant_bits(word, word_bits));
    for (size_t block = 0; block < message.size(); block += block_bits) {
        append(state, std::span(message).subspan(block, block_bits));
        state = circuit.place("sha256", {.bits = state}, compress).bits;
    }
    reverse_each_byte(state);
    state.resize(scalar_bits - 1);
    return pack(circuit, state);
}

}  // namespace cuzk::gadgets
