#include "snarkpack/halves.hpp"

#include <map>

#include "algebra/lockstep.hpp"
#include "base/parallel.hpp"

namespace cuzk::snarkpack {
namespace {

/// Adds the halves of each vector once, so that factors which share a vector share its sum too.
template <class F>
class HalfSums {
public:
    std::span<const Affine<F>> of(std::span<const Affine<F>> points) {
        std::vector<Affine<F>>& sums = by_vector_[points.data()];
        if (!sums.empty()) return sums;
        constexpr size_t grain = 128;
        const size_t half = points.size() / 2;
        sums.assign(points.begin(), points.begin() + static_cast<ptrdiff_t>(half));
        parallel_pieces(half, grain, [&](size_t begin, size_t end) {
            add_each<F>(std::span(sums).subspan(begin, end - begin), points.subspan(half + begin, end - begin));
        });
        return sums;
    }

private:
    std::map<const Affine<F>*, std::vector<Affine<F>>> by_vector_;
};

}  // namespace

// This is Karatsuba's trick: pairing the sums of the halves gives the whole product times both cross terms.
std::vector<SplitProduct> split_products(const std::vector<InnerPairing>& factors) {
    HalfSums<Fp> g1_sums;
    HalfSums<Fp2> g2_sums;
    std::vector<std::vector<InnerPairing>> lists;
    for (const auto& [p, q] : factors) {
        const size_t half = p.size() / 2;
        lists.push_back({{g1_sums.of(p), g2_sums.of(q)}});
        lists.push_back({{p.last(half), q.first(half)}});
        lists.push_back({{p.first(half), q.last(half)}});
    }
    const std::vector<Gt> products = pairing_products(lists);
    std::vector<SplitProduct> splits;
    for (size_t i = 0; i < products.size(); i += 3) {
        const Gt& upper_g1 = products[i + 1];
        const Gt& lower_g1 = products[i + 2];
        splits.push_back({products[i] * (upper_g1 * lower_g1).inverse(), upper_g1, lower_g1});
    }
    return splits;
}

}  // namespace cuzk::snarkpack
