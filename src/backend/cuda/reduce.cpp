#include "backend/cuda/reduce.hpp"

#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {

template <class F>
std::vector<Reduced<F>> reduce(Work& work, Arena arena, gpu::Xyzz<OnCard<F>>* buckets, size_t groups, size_t group_size,
                               bool weighted) {
    using Kernel = gpu::ReduceBuckets<OnCard<F>>;
    auto* pairs = arena.take<gpu::Xyzz<OnCard<F>>>(2 * groups);
    work.stream().zero(pairs, 2 * groups * sizeof *pairs);
    const auto total_bits = static_cast<unsigned>(std::countr_zero(group_size));
    for (unsigned bits = 0; bits < total_bits;) {
        const bool plenty = (groups * group_size) >> (bits + tuning::wide_fan_in_bits) >= work.wave<Kernel>();
        const unsigned next =
            std::min(total_bits, bits + (plenty ? tuning::wide_fan_in_bits : tuning::narrow_fan_in_bits));
        const bool last = next == total_bits;
        work.launch((groups * group_size) >> next, Kernel{buckets, bits, 1U << (next - bits), weighted,
                                                          last ? pairs : buckets, last ? 2 : 1U << next});
        bits = next;
    }

    std::vector<std::array<F, 4>> xyzz(2 * groups);
    work.download(xyzz.data(), pairs, xyzz.size() * sizeof *pairs);
    const auto point = [&](size_t i) {
        const auto& [x, y, zz, zzz] = xyzz[i];
        return Point<F>(x * zz, y * zzz, zz);
    };
    std::vector<Reduced<F>> reduced(groups);
    for (size_t group = 0; group < groups; ++group) reduced[group] = {point(2 * group), point(2 * group + 1)};
    return reduced;
}

template std::vector<Reduced<Fp>> reduce(Work&, Arena, gpu::Xyzz<gpu::Fp>*, size_t, size_t, bool);
template std::vector<Reduced<Fp2>> reduce(Work&, Arena, gpu::Xyzz<gpu::Fp2>*, size_t, size_t, bool);

}  // namespace cuzk::cuda
