#include "backend/cpu/quotient.hpp"

#include "backend/cpu/ntt.hpp"
#include "base/parallel.hpp"

namespace cuzk::cpu {
namespace {

constexpr size_t grain = 1 << 12;

/// Calls `store(row, a, b)` for every row.
void evaluate_rows(const r1cs::Circuit& circuit, const r1cs::Witness& witness, const groth16::Task& task,
                   const auto& store) {
    task.pause();
    const trace::Scope span(task.timeline, "rows");
    parallel_pieces(circuit.instances.size(), 16, [&](size_t begin, size_t end) {
        r1cs::Frame frame;
        for (const r1cs::Instance& instance : std::span(circuit.instances).subspan(begin, end - begin)) {
            frame.load(circuit, instance, witness);
            for (uint32_t row = 0; row < circuit.template_of(instance).rows(); ++row) {
                store(instance.first_row + row, frame.evaluate(row, r1cs::Side::a), frame.evaluate(row, r1cs::Side::b));
            }
        }
    });
}

}  // namespace

LargeArray<Fr> quotient_coefficients(const r1cs::Circuit& circuit, const r1cs::Witness& witness,
                                     const groth16::Task& task) {
    const Domain domain = circuit.domain();
    const Ntt ntt(domain);
    const Fr shift = Domain::coset_shift();
    const auto transform = [&](auto direction, LargeArray<Fr>& values, const Fr& offset) {
        task.pause();
        const trace::Scope span(task.timeline, "ntt");
        (ntt.*direction)(values.span(), offset);
    };

    LargeArray<Fr> x(domain.size());
    LargeArray<Fr> y(domain.size());
    evaluate_rows(circuit, witness, task, [&](size_t row, const Fr& a, const Fr& b) {
        x[row] = a;
        y[row] = b;
    });
    for (LargeArray<Fr>* values : {&x, &y}) {
        transform(&Ntt::interpolate, *values, Fr::one());
        transform(&Ntt::evaluate, *values, shift);
    }
    parallel_for(x.size(), grain, [&](size_t i) { x[i] *= std::exchange(y[i], Fr()); });
    transform(&Ntt::interpolate, x, shift);

    evaluate_rows(circuit, witness, task, [&](size_t row, const Fr& a, const Fr& b) { y[row] = a * b; });
    transform(&Ntt::interpolate, y, Fr::one());
    const Fr over_z = domain.vanishing(shift).inverse();
    parallel_for(x.size(), grain, [&](size_t i) { x[i] = (x[i] - y[i]) * over_z; });
    return x;
}

}  // namespace cuzk::cpu
