#include "backend/cuda/msm.hpp"

#include "backend/cuda/reduce.hpp"
#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {
namespace {

/// The buckets of one MSM, and the lists through which points reach them.
template <class F>
class Buckets {
    using G = OnCard<F>;
    using Sum = gpu::Xyzz<G>;

public:
    Buckets(Work& work, Arena& arena, const MsmPlan& plan, const MsmProblem& problem)
        : work_(work), windows_(plan.windows), most_threads_(static_cast<uint32_t>(plan.spills(problem))) {
        buckets_ = arena.take<Sum>(windows_.buckets());
        work.stream().zero(buckets_, windows_.buckets() * sizeof(Sum));
        const size_t entries = plan.entries(problem);
        for (Pairs& list : lists_) list = {arena.take<uint32_t>(entries), arena.take<uint32_t>(entries)};
        sort_scratch_ = arena.take<std::byte>(sort_scratch_bytes(entries));
        size_t length = most_threads_;
        for (gpu::Spill<G>& spill : spills_) {
            spill = {arena.take<uint32_t>(length), arena.take<Sum>(length)};
            length = divide_up(length, tuning::spill_run);
        }
    }

    /// Adds a chunk's points to their buckets in windows [first, end).
    void add(const Bases& bases, const gpu::SignedScalar* scalars, const gpu::Chunk& chunk,
             const gpu::Affine<G>* points, unsigned first, unsigned end) {
        work_.launch(chunk.slots, gpu::ListDigits{scalars, bases.members_on_card, chunk, windows_, first, end,
                                                  lists_[0].keys, lists_[0].values});
        const uint32_t entries = chunk.points * (end - first);
        const uint32_t no_bucket = windows_.first_bucket(end) - windows_.first_bucket(first);
        const Pairs sorted = sort_pairs(work_.stream(), lists_[0], lists_[1], entries,
                                        static_cast<unsigned>(std::bit_width(no_bucket)), sort_scratch_);

        using AddPoints = gpu::AddRuns<G, gpu::KeyTerms<G>>;
        Sum* buckets = buckets_ + windows_.first_bucket(first);
        uint32_t threads = thread_count(entries, work_.wave<AddPoints>());
        work_.launch(threads,
                     AddPoints{{points, sorted.values}, sorted.keys, entries, no_bucket, threads, buckets, spills_[0]});
        // The first thread never spills, so the lists end when there is only one.
        for (size_t from = 0; threads > 1; from = 1 - from) {
            const uint32_t spilled =
                std::exchange(threads, static_cast<uint32_t>(divide_up(threads, tuning::spill_run)));
            work_.launch(threads, gpu::AddRuns<G, const Sum*>{spills_[from].sums, spills_[from].buckets, spilled,
                                                              no_bucket, threads, buckets, spills_[1 - from]});
        }
    }

    Point<F> total(Arena arena) {
        const std::vector<Reduced<F>> units =
            reduce<F>(work_, arena, buckets_, windows_.first_unit(windows_.count), windows_.unit(), true);
        Point<F> total;
        for (unsigned window = windows_.count; window-- > 0;) {
            // Bucket j stands for the digit j + 1, and in a wide window's second unit for a whole unit more.
            const uint32_t first = windows_.first_unit(window);
            const bool wide = windows_.bits(window) > windows_.narrow_bits();
            for (unsigned bit = windows_.bits(window); bit-- > 0;) {
                total = total.doubled();
                if (wide && 1U << bit == windows_.unit()) total += units[first + 1].sum;
            }
            for (uint32_t unit = first; unit < windows_.first_unit(window + 1); ++unit)
                total += units[unit].sum + units[unit].weighted;
        }
        return total;
    }

private:
    /// Whole waves, since a part of one takes as long as the whole.
    uint32_t thread_count(uint32_t entries, uint32_t wave) const {
        const uint32_t waves = std::clamp(entries / (wave * tuning::good_run), 1U, tuning::most_waves);
        return std::min({waves * wave, static_cast<uint32_t>(divide_up(entries, tuning::shortest_run)), most_threads_});
    }

    Work& work_;
    gpu::Windows windows_;
    uint32_t most_threads_;
    Sum* buckets_;
    std::array<Pairs, 2> lists_{};
    std::byte* sort_scratch_;
    std::array<gpu::Spill<G>, 2> spills_{};
};

}  // namespace

template <class F>
Point<F> msm(Work& work, Arena arena, const MsmPlan& plan, const Bases& bases, const gpu::SignedScalar* scalars) {
    Buckets<F> buckets(work, arena, plan, msm_problem<F>(work, bases));
    for_each_chunk(work, arena, bases, sizeof(Affine<F>), plan.chunk_slots,
                   [&](const gpu::Chunk& chunk, const std::byte* points) {
                       for (unsigned first = 0; first < plan.windows.count; first += plan.windows_per_sort) {
                           buckets.add(bases, scalars, chunk, reinterpret_cast<const gpu::Affine<OnCard<F>>*>(points),
                                       first, std::min(first + plan.windows_per_sort, plan.windows.count));
                           work.end_slice();
                       }
                   });
    return buckets.total(arena);
}

template G1 msm(Work&, Arena, const MsmPlan&, const Bases&, const gpu::SignedScalar*);
template G2 msm(Work&, Arena, const MsmPlan&, const Bases&, const gpu::SignedScalar*);

}  // namespace cuzk::cuda
