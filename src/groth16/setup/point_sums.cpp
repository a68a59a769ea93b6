#include "groth16/setup/point_sums.hpp"

#include "algebra/lockstep.hpp"

namespace cuzk::groth16 {
namespace {

/// So many terms make an inversion cheap, and stay in the cache.
constexpr size_t terms_at_a_time = 1 << 12;

/// The slope of the line through p and q is its rise over this, which is never zero.
Fp run_between(const G1Affine& p, const G1Affine& q) { return p.x == q.x ? p.y + p.y : q.x - p.x; }

G1Affine sum_of(const G1Affine& p, const G1Affine& q, const Fp& inverse_run) {
    Fp rise = q.y - p.y;
    if (p.x == q.x) {
        if (!rise.is_zero()) return {};
        const Fp square = p.x.squared();
        rise = square + square + square;
    }
    return sum_along(p, rise * inverse_run, q.x);
}

}  // namespace

void PointSums::begin(G1Affine& target) {
    if (terms_.size() >= terms_at_a_time) finish();
    sums_.push_back({&target, 0});
    add(target);
}

void PointSums::add(const G1Affine& term) {
    if (term.is_infinity()) return;
    terms_.push_back(term);
    ++sums_.back().terms;
}

void PointSums::finish() {
    while (!sums_.empty()) add_neighbours();
}

void PointSums::add_neighbours() {
    runs_.clear();
    size_t first = 0;
    for (const Sum& sum : sums_) {
        for (size_t i = first; i + 1 < first + sum.terms; i += 2)
            runs_.push_back(run_between(terms_[i], terms_[i + 1]));
        first += sum.terms;
    }
    invert_all<Fp>(runs_);

    auto inverse_run = runs_.begin();
    size_t kept = 0;
    first = 0;
    for (Sum& sum : sums_) {
        const size_t start = kept;
        const size_t end = first + sum.terms;
        for (size_t i = first; i < end; i += 2) {
            terms_[kept] = i + 1 < end ? sum_of(terms_[i], terms_[i + 1], *inverse_run++) : terms_[i];
            if (!terms_[kept].is_infinity()) ++kept;
        }
        first = end;
        if (kept - start <= 1) {
            *sum.target = kept == start ? G1Affine() : terms_[start];
            kept = start;
        }
        sum.terms = kept - start;
    }
    terms_.resize(kept);
    std::erase_if(sums_, [](const Sum& sum) { return sum.terms == 0; });
}

}  // namespace cuzk::groth16
