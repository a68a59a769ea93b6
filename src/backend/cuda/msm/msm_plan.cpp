#include "backend/cuda/msm/msm_plan.hpp"

#include <optional>

#include "backend/cuda/msm/reduce.hpp"
#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {
namespace {

/// Plans that cost over this many times the best are not worth having: the caller should find more memory.
constexpr double slowest_plan = 3;
/// A plan has at most this many times the fewest chunks.
constexpr size_t range_of_chunks = 1024;

void for_each_plan(const MsmProblem& problem, const auto& visit) {
    const size_t longest_list = tuning::slice_bytes(problem.multiprocessors) / problem.point_bytes;
    const size_t fewest_chunks = divide_up(problem.points, longest_list);
    const size_t most_chunks = std::min(problem.points, range_of_chunks * fewest_chunks);
    for (const gpu::Windows& windows : all_windows()) {
        if (window_bits(windows) > problem.widest_window) continue;
        for (size_t chunks = fewest_chunks; chunks <= most_chunks; chunks += divide_up(chunks, 4)) {
            for (unsigned lists = 1; lists < 2 * windows.count; lists += lists < 4 ? 1 : lists) {
                MsmPlan plan{windows, static_cast<uint32_t>(divide_up(problem.points, chunks)),
                             static_cast<unsigned>(divide_up(windows.count, lists))};
                if (plan.longest_list() > longest_list) continue;
                visit(plan);
                plan.starts_small = true;
                if (problem.streamed) visit(plan);
            }
        }
    }
}

}  // namespace

size_t MsmPlan::first_chunk_points() const { return starts_small ? divide_up(chunk_points, 3) : chunk_points; }

size_t MsmPlan::bytes(const MsmProblem& problem) const {
    const size_t points = chunk_points;
    const size_t lists = 2 * Arena::padded(points * windows.count * sizeof(uint32_t)) + Arena::padded(sizeof(uint32_t));
    const size_t to_fill = lists + Arena::padded(points * problem.point_bytes) +
                           bucket_adder_bytes(longest_list(), problem.point_bytes, problem.multiprocessors) +
                           chunk_buffer_bytes(points, problem.point_bytes, problem.streamed);
    return Arena::padded(size_t{problem.vectors} * windows.buckets() * bucket_bytes(problem.point_bytes)) +
           std::max(to_fill, window_sums_bytes(windows.kite, problem.vectors * windows.count, problem.point_bytes));
}

double MsmPlan::cost(const MsmProblem& problem) const {
    // The three small chunks hold about 1.5 whole ones, so starting small adds 1.5 chunks.
    const double chunks = static_cast<double>(divide_up(problem.points, chunk_points)) + (starts_small ? 1.5 : 0);
    const auto sorts = chunks * static_cast<double>(divide_up(windows.count, windows_per_list));
    const auto additions = static_cast<double>(problem.points * windows.count);
    const double visits = std::min(additions, chunks * windows.buckets());
    const double first_chunk = problem.streamed ? static_cast<double>(first_chunk_points()) : 0;
    const uint64_t further_windows = problem.streamed ? less(windows_per_list, tuning::windows_for_free) : 0;
    const double interleaving = tuning::cost_to_interleave * static_cast<double>(further_windows);
    const double each = (1 + interleaving) * additions + tuning::cost_to_reduce_bucket * windows.buckets() +
                        tuning::cost_to_visit_bucket * visits + tuning::cost_of_sort * problem.multiprocessors * sorts;
    return problem.vectors * each + tuning::cost_to_await_point * first_chunk;
}

MsmPlan plan_msm(const MsmProblem& problem, size_t bytes) {
    std::optional<MsmPlan> best;
    for_each_plan(problem, [&](const MsmPlan& plan) {
        if (plan.bytes(problem) <= bytes && (!best || plan.cost(problem) < best->cost(problem))) best = plan;
    });
    invariant(best.has_value(), "an MSM has the least memory that it needs");
    return *best;
}

ScratchNeed msm_need(const MsmProblem& problem) {
    if (problem.points == 0) return {};
    const double lowest_cost = plan_msm(problem, SIZE_MAX).cost(problem);
    ScratchNeed need{UINT64_MAX, UINT64_MAX};
    for_each_plan(problem, [&](const MsmPlan& plan) {
        const double slowdown = plan.cost(problem) / lowest_cost;
        if (slowdown <= slowest_plan) need.least = std::min(need.least, plan.bytes(problem));
        if (slowdown <= 1 + tuning::smallest_gain) need.wanted = std::min(need.wanted, plan.bytes(problem));
    });
    return need;
}

}  // namespace cuzk::cuda
