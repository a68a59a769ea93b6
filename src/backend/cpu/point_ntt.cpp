#include "backend/cpu/point_ntt.hpp"

#include "algebra/domain.hpp"
#include "base/large_array.hpp"
#include "base/parallel.hpp"

namespace cuzk::cpu {
namespace {

constexpr size_t grain = 64;

}  // namespace

void multiply(std::span<const Fr> scalars, std::span<G1Affine> points) {
    parallel_pieces(points.size(), grain, [&](size_t begin, size_t end) {
        std::vector<G1> products;
        for (size_t i = begin; i < end; ++i) products.push_back(scalars[i] * G1(points[i]));
        make_affine<Fp>(products, points.subspan(begin));
    });
}

void transform(std::span<G1Affine> points, const trace::Progress& progress) {
    const Domain domain(points.size());
    LargeArray<Fr> roots(points.size() / 2);
    fill_reversed_powers(roots.span(), Fr::one(), domain.root().inverse());
    for (unsigned bit = domain.log_size(); bit-- > 0;) {
        progress(domain.log_size() - 1 - bit, domain.log_size());
        parallel_pieces(points.size() / 2, grain, [&](size_t begin, size_t end) {
            const auto low = [&](size_t pair) -> G1Affine& { return points[pair + (pair >> bit << bit)]; };
            const auto high = [&](size_t pair) -> G1Affine& { return (&low(pair))[size_t{1} << bit]; };
            std::vector<G1> sums;
            for (size_t pair = begin; pair < end; ++pair) {
                const G1 product = pair >> bit == 0 ? G1(high(pair)) : roots[pair >> bit] * G1(high(pair));
                sums.insert(sums.end(), {G1(low(pair)) + product, G1(low(pair)) + -product});
            }
            std::vector<G1Affine> affine(sums.size());
            make_affine<Fp>(sums, affine);
            for (size_t pair = begin; pair < end; ++pair) {
                low(pair) = affine[2 * (pair - begin)];
                high(pair) = affine[2 * (pair - begin) + 1];
            }
        });
    }
}

}  // namespace cuzk::cpu
