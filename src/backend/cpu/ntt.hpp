// The textbook radix-2 transform, in place and in natural order.
#pragma once

#include "algebra/domain.hpp"
#include "base/large_array.hpp"

namespace cuzk::cpu {

class Ntt {
public:
    explicit Ntt(const Domain& domain);

    /// From a polynomial's coefficients to its values at shift·ω^i.
    void evaluate(std::span<Fr> values, const Fr& shift) const;
    /// And back.
    void interpolate(std::span<Fr> values, const Fr& shift) const;

private:
    void transform(std::span<Fr> values, const LargeArray<Fr>& roots) const;

    Domain domain_;
    LargeArray<Fr> roots_, inverse_roots_;  // The first n/2 powers, in bit-reversed order.
};

}  // namespace cuzk::cpu
