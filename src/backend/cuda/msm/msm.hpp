// Σ scalar·point by Pippenger's method. The buckets of all windows persist while the points pass by in chunks, so each
// point is uploaded once, whether or not they all fit.
#pragma once

#include <fmt/format.h>

#include "backend/cuda/msm/bases.hpp"
#include "backend/cuda/msm/msm_plan.hpp"

namespace cuzk::cuda {

/// Vectors on the card, one after another, each with a scalar for each slot. Zeros cost next to nothing.
struct ScalarVectors {
    const gpu::Fr* first;
    uint32_t count = 1;
};

/// Queues other work. An MSM calls it after each slice of additions to its buckets.
using Meanwhile = std::function<void()>;

template <class F>
MsmProblem msm_problem(const Work& work, const Bases& bases, uint32_t vectors) {
    return {.points = bases.count(),
            .point_bytes = sizeof(Affine<F>),
            .streamed = bases.is_streamed(),
            .multiprocessors = work.multiprocessors(),
            .vectors = vectors,
            .widest_window = work.card().handicaps().widest_window};
}

/// Returns a sum for each vector.
template <class F>
std::vector<Point<F>> msm(Work& work, Arena arena, const MsmPlan& plan, const Bases& bases, ScalarVectors scalars,
                          const Meanwhile& meanwhile = {});

/// Runs the best plan that fits the arena, as a span called `name`.
template <class F>
std::vector<Point<F>> msm(Work& work, Arena arena, const std::string& name, const Bases& bases, ScalarVectors scalars,
                          const Meanwhile& meanwhile = {}) {
    if (bases.count() == 0) return std::vector<Point<F>>(scalars.count);
    const MsmPlan plan = plan_msm(msm_problem<F>(work, bases, scalars.count), arena.left());
    work.begin(name, fmt::format("window_bits={} windows={} chunk={}", window_bits(plan.windows), plan.windows.count,
                                 plan.chunk_points));
    return msm<F>(work, arena, plan, bases, scalars, meanwhile);
}

}  // namespace cuzk::cuda
