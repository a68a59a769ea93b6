#include "r1cs/combination.hpp"

namespace cuzk::r1cs {

void Combination::add(const Fr& coefficient, Bit bit) {
    if (bit.is(false)) return;
    if (bit.negated) terms_.push_back({Var::one(), coefficient});
    terms_.push_back({bit.var, bit.negated ? -coefficient : coefficient});
}

Combination& Combination::operator+=(const Combination& other) {
    terms_.insert(terms_.end(), other.terms_.begin(), other.terms_.end());
    return *this;
}

Combination& Combination::operator*=(const Fr& factor) {
    terms_ = terms();  // Merging first keeps repeated mixing, as in Poseidon, from growing without bound.
    for (Term& term : terms_) term.coefficient *= factor;
    return *this;
}

std::vector<Combination::Term> Combination::terms() const {
    std::vector<Term> sorted = terms_;
    std::ranges::sort(sorted, {}, &Term::var);
    std::vector<Term> merged;
    for (const Term& term : sorted) {
        if (!merged.empty() && merged.back().var == term.var) {
            merged.back().coefficient += term.coefficient;
        } else {
            merged.push_back(term);
        }
    }
    std::erase_if(merged, [](const Term& term) { return term.coefficient.is_zero(); });
    return merged;
}

}  // namespace cuzk::r1cs
