#include "groth16/test_key.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "groth16/key_order.hpp"

namespace cuzk::groth16 {
namespace {

using r1cs::Circuit;
using r1cs::Instance;
using r1cs::Template;
using r1cs::Var;

/// A variable's polynomials u, v and w at τ: its columns of the three matrices, weighted by the Lagrange basis.
using Columns = std::array<Fr, 3>;

/// What the rows of single instances add to the columns of their variables.
class InstanceColumns {
public:
    InstanceColumns(const Circuit& circuit, const Fr& tau)
        : circuit_(circuit),
          domain_(circuit.domain()),
          tau_(tau),
          scale_(domain_.vanishing(tau) * Fr(domain_.size()).inverse()) {}

    /// By place in the frame.
    std::vector<Columns> of(const Instance& instance) const {
        const Template& shape = circuit_.template_of(instance);
        const std::vector<Fr> basis = lagrange(instance.first_row, shape.rows());
        std::vector<Columns> frame(shape.frame_size());
        for (uint32_t row = 0; row < shape.rows(); ++row) {
            for (size_t side = 0; side < 3; ++side) {
                for (const r1cs::Term& term : shape.side(row, static_cast<r1cs::Side>(side))) {
                    frame[shape.place(term.var)][side] +=
                        term.coefficient == 0 ? basis[row] : shape.coefficients[term.coefficient] * basis[row];
                }
            }
        }
        return frame;
    }

private:
    /// L_i(τ) = Z(τ)/n · 1/(τ/ω^i - 1).
    std::vector<Fr> lagrange(size_t first, size_t count) const {
        if (count == 0) return {};
        std::vector<Fr> basis(count);
        Fr ratio = tau_ * domain_.root().pow(domain_.size() - (first + count - 1));
        for (size_t i = count; i-- > 0; ratio *= domain_.root()) basis[i] = ratio - Fr::one();
        invert_all<Fr>(basis);
        for (Fr& value : basis) value *= scale_;
        return basis;
    }

    const Circuit& circuit_;
    Domain domain_;
    Fr tau_;
    Fr scale_;
};

/// u, v and w for every slot.
std::array<LargeArray<Fr>, 3> all_columns(const Circuit& circuit, const Fr& tau) {
    std::array<LargeArray<Fr>, 3> columns;
    for (LargeArray<Fr>& column : columns) column = LargeArray<Fr>(circuit.slots());

    // An instance writes its own variables at once. What it adds to those of others waits until all are done.
    const InstanceColumns instances(circuit, tau);
    std::vector<std::vector<std::pair<Var, Columns>>> borrowed(circuit.instances.size());
    parallel_for(circuit.instances.size(), 16, [&](size_t i) {
        const Instance& instance = circuit.instances[i];
        const Template& shape = circuit.template_of(instance);
        const std::vector<Columns> frame = instances.of(instance);
        for (uint32_t place = 0; place < frame.size(); ++place) {
            const Var slot = circuit.slot(instance, shape.var_at(place));
            if (!shape.owns(shape.var_at(place))) {
                borrowed[i].emplace_back(slot, frame[place]);
                continue;
            }
            for (size_t side = 0; side < 3; ++side) columns[side][circuit.place(slot)] = frame[place][side];
        }
    });
    parallel_for(3, 1, [&](size_t side) {
        for (const auto& shares : borrowed) {
            for (const auto& [slot, share] : shares) columns[side][circuit.place(slot)] += share[side];
        }
    });
    return columns;
}

/// The values of `by_slot` that have a point in the query, in its order.
LargeArray<Fr> in_key_order(const Circuit& circuit, Query query, const LargeArray<Fr>& by_slot) {
    LargeArray<Fr> ordered(point_count(circuit, query));
    const size_t public_points = public_point_count(circuit, query);
    for (size_t i = 0; i < public_points; ++i) ordered[i] = by_slot[circuit.place(circuit.inputs[i])];
    const std::vector<Stretch> all = stretches(circuit, selection(circuit, query));
    parallel_for(all.size(), 16, [&](size_t i) {
        const r1cs::Run& run = all[i].run;
        const r1cs::Subset& members = selection(circuit, query).of_kind(run.first);
        size_t position = public_points + all[i].position;
        for (Var slot = run.first; slot != run.first + run.count; slot = slot + 1) {
            if (members.contains(slot.index())) ordered[position++] = by_slot[circuit.place(slot)];
        }
    });
    return ordered;
}

/// β·u + α·v + w.
Fr combined(const Trapdoor& trapdoor, const Columns& columns) {
    return trapdoor.beta * columns[0] + trapdoor.alpha * columns[1] + columns[2];
}

VerifyingKey make_verifying_key(const Trapdoor& trapdoor, std::span<const Columns> inputs) {
    const auto g1 = [](const Fr& scalar) { return (scalar * G1::generator()).affine(); };
    const auto g2 = [](const Fr& scalar) { return (scalar * G2::generator()).affine(); };
    VerifyingKey key{g1(trapdoor.alpha),
                     g1(trapdoor.beta),
                     g2(trapdoor.beta),
                     g2(trapdoor.gamma),
                     g1(trapdoor.delta),
                     g2(trapdoor.delta),
                     std::vector<G1Affine>(inputs.size())};
    const Fr over_gamma = trapdoor.gamma.inverse();
    parallel_for(inputs.size(), 16, [&](size_t i) { key.inputs[i] = g1(combined(trapdoor, inputs[i]) * over_gamma); });
    return key;
}

}  // namespace

Fr test_scalar(std::string_view name, uint64_t seed) {
    return truncated_scalar(sha256({as_bytes(fmt::format("cuzk test key {} {}", name, seed))}));
}

Trapdoor Trapdoor::from_seed(uint64_t seed) {
    return {test_scalar("alpha", seed), test_scalar("beta", seed), test_scalar("gamma", seed),
            test_scalar("delta", seed), test_scalar("tau", seed)};
}

TestKey::TestKey(const Circuit& circuit, const Trapdoor& trapdoor, Backend& backend)
    : backend_(backend), tau_(trapdoor.tau), first_h_(circuit.domain().vanishing(tau_) * trapdoor.delta.inverse()) {
    std::array<LargeArray<Fr>, 3> columns = all_columns(circuit, tau_);
    auto& [u, v, w] = columns;

    std::vector<Columns> inputs;
    for (const Var input : circuit.inputs) {
        const size_t i = circuit.place(input);
        inputs.push_back({u[i], v[i], w[i]});
    }
    verifying_key_ = make_verifying_key(trapdoor, inputs);

    const Fr over_delta = trapdoor.delta.inverse();
    parallel_for(w.size(), 1 << 14, [&](size_t i) { w[i] = combined(trapdoor, {u[i], v[i], w[i]}) * over_delta; });
    b_ = in_key_order(circuit, Query::b_g2, std::exchange(v, {}));
    a_ = in_key_order(circuit, Query::a, std::exchange(u, {}));
    l_ = in_key_order(circuit, Query::l, std::exchange(w, {}));
}

uint64_t TestKey::peak_bytes(const Circuit& circuit) {
    return 4 * circuit.slots() * sizeof(Fr) + 2 * circuit.ports.size() * sizeof(Columns);
}

void TestKey::read(Query query, size_t first, std::span<G1Affine> points) {
    if (query == Query::h) {
        LargeArray<Fr> powers(points.size());
        fill_powers(powers.span(), first_h_ * tau_.pow(first), tau_);
        backend_.multiply_generator(powers.span(), points);
        return;
    }
    const LargeArray<Fr>& scalars = query == Query::l ? l_ : query == Query::a ? a_ : b_;
    backend_.multiply_generator(scalars.span().subspan(first, points.size()), points);
}

void TestKey::read(Query /*query*/, size_t first, std::span<G2Affine> points) {
    backend_.multiply_generator(b_.span().subspan(first, points.size()), points);
}

}  // namespace cuzk::groth16
