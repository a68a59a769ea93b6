// Follows the Poseidon paper (ePrint 2019/458): its appendices give the Grain generator and the equivalent rounds.
#include "gadgets/poseidon_constants.hpp"

#include <bitset>

namespace cuzk::gadgets {
namespace {

using Vector = std::vector<Fr>;

size_t partial_round_count(size_t width) { return width <= 3 ? 55 : width <= 5 ? 56 : 57; }

/// The 80-bit shift register from which the round keys are drawn.
class Grain {
public:
    explicit Grain(size_t width) {
        const std::array<std::pair<size_t, unsigned>, 7> seed = {{{1, 2},  // A prime field.
                                                                  {1, 4},  // Filecoin's code for x^5.
                                                                  {scalar_bits, 12},
                                                                  {width, 12},
                                                                  {PoseidonConstants::full_rounds, 10},
                                                                  {partial_round_count(width), 10},
                                                                  {SIZE_MAX, 30}}};
        for (auto [value, bits] : seed) {
            while (bits-- > 0) push((value >> bits & 1) != 0);
        }
        for (int i = 0; i < 160; ++i) step();
    }

    Fr scalar() {
        while (true) {
            Bytes32 bytes{};
            for (unsigned bit = scalar_bits; bit-- > 0;) {
                if (output()) bytes[bit / 8] |= static_cast<uint8_t>(1U << (bit % 8));
            }
            if (const auto value = scalar_from_bytes(bytes)) return *value;
        }
    }

private:
    void push(bool bit) { (state_ >>= 1).set(79, bit); }

    bool step() {
        bool bit = false;
        for (const size_t tap : {0U, 13U, 23U, 38U, 51U, 62U}) bit = bit != state_.test(tap);
        push(bit);
        return bit;
    }

    /// Bits come in pairs, and the first says whether the second counts.
    bool output() {
        while (!step()) step();
        return step();
    }

    std::bitset<80> state_;
};

Matrix cauchy_matrix(size_t width) {
    Matrix matrix(width, Vector(width));
    for (size_t i = 0; i < width; ++i) {
        for (size_t j = 0; j < width; ++j) matrix[i][j] = Fr(i + width + j).inverse();
    }
    return matrix;
}

/// row·matrix.
Vector times(const Vector& row, const Matrix& matrix) {
    Vector product(row.size());
    for (size_t i = 0; i < row.size(); ++i) {
        for (size_t j = 0; j < row.size(); ++j) product[j] += row[i] * matrix[i][j];
    }
    return product;
}

/// Gauss-Jordan elimination. The matrices here have no zero pivot.
Matrix inverse(Matrix matrix) {
    const size_t size = matrix.size();
    for (size_t pivot = 0; pivot < size; ++pivot) {
        const Fr scale = std::exchange(matrix[pivot][pivot], Fr::one()).inverse();
        for (Fr& entry : matrix[pivot]) entry *= scale;
        for (size_t i = 0; i < size; ++i) {
            if (i == pivot) continue;
            const Fr factor = std::exchange(matrix[i][pivot], Fr());
            for (size_t j = 0; j < size; ++j) matrix[i][j] -= factor * matrix[pivot][j];
        }
    }
    return matrix;
}

/// M·x + k is M·(x + k/M). Going backwards through the partial rounds, only the first element of k/M has to stay
/// behind the S-box; the others pass it and join the key before.
void place_keys(PoseidonConstants& constants, size_t width) {
    constexpr size_t half = PoseidonConstants::full_rounds / 2;
    const size_t partial = constants.partial_rounds.size();
    Grain grain(width);
    Matrix keys(PoseidonConstants::full_rounds + partial, Vector(width));
    for (Vector& key : keys) std::ranges::generate(key, [&] { return grain.scalar(); });

    const Matrix unmix = inverse(constants.mds);  // Symmetric, so it acts on rows as on columns.
    for (size_t round = partial; round-- > 0;) {
        const Vector moved = times(keys[half + round + 1], unmix);
        constants.partial_rounds[round].key = moved[0];
        for (size_t i = 1; i < width; ++i) keys[half + round][i] += moved[i];
    }
    constants.initial_keys = keys[0];
    for (size_t round = 1; round < PoseidonConstants::full_rounds; ++round) {
        constants.full_keys.push_back(times(keys[round <= half ? round : round + partial], unmix));
    }
    constants.full_keys.emplace_back(width);
}

/// A round's matrix is S·D, with S sparse and D leaving the first element alone. D commutes with the round's one
/// S-box, so it moves into the matrix of the round before.
void factor_matrices(PoseidonConstants& constants, size_t width) {
    Matrix matrix = constants.mds;
    for (auto round = constants.partial_rounds.rbegin(); round != constants.partial_rounds.rend(); ++round) {
        Matrix dense = matrix;
        for (size_t i = 0; i < width; ++i) {
            round->first_column.push_back(matrix[i][0]);
            dense[i][0] = dense[0][i] = Fr(i == 0 ? 1 : 0);
        }
        round->first_row = times(matrix[0], inverse(dense));
        for (size_t i = 0; i < width; ++i) matrix[i] = times(dense[i], constants.mds);
    }
    constants.before_partial_rounds = matrix;
}

}  // namespace

PoseidonConstants poseidon_constants(size_t width) {
    PoseidonConstants constants;
    constants.mds = cauchy_matrix(width);
    constants.partial_rounds.resize(partial_round_count(width));
    place_keys(constants, width);
    factor_matrices(constants, width);
    return constants;
}

}  // namespace cuzk::gadgets
