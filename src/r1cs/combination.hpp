#pragma once

#include "algebra/field.hpp"
#include "r1cs/wire.hpp"

namespace cuzk::r1cs {

/// A linear combination of variables. Wires and constants convert to it, so that rows read like their equations.
class Combination {
public:
    struct Term {
        Var var;
        Fr coefficient;
    };

    Combination() = default;
    Combination(const Fr& constant) : terms_{{Var::one(), constant}} {}
    Combination(Num num) : terms_{{num.var, Fr::one()}} {}
    Combination(Bit bit) { add(Fr::one(), bit); }

    void add(const Fr& coefficient, Bit bit);
    Combination& operator+=(const Combination& other);
    Combination& operator*=(const Fr& factor);

    /// In order of variable, with repeated variables merged and zero coefficients dropped.
    std::vector<Term> terms() const;

private:
    std::vector<Term> terms_;
};

inline Combination operator+(Combination a, const Combination& b) { return a += b; }
inline Combination operator*(const Fr& factor, Combination a) { return a *= factor; }
inline Combination operator-(const Combination& a, const Combination& b) { return a + -Fr::one() * b; }

}  // namespace cuzk::r1cs
