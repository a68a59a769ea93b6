#include "backend/cuda/msm/msm.hpp"

#include "backend/cuda/msm/reduce.hpp"
#include "base/parallel.hpp"

namespace cuzk::cuda {
namespace {

/// The sixth root of one that digits are written in.
Fr rho() { return *scalar_from_bytes(std::bit_cast<Bytes32>(std::array<gpu::Limbs<4>, 2>{gpu::SplitScalar::rho()})); }

/// Returns the factor by which multiplying a point by ρ changes its x.
template <class F>
OnCard<F> turn() {
    static const F factor = (rho() * Point<F>::generator()).affine().x * Point<F>::generator().affine().x.inverse();
    return std::bit_cast<OnCard<F>>(factor);
}

/// Adds the points of one chunk after another to a bucket of each window.
template <class F>
class BucketFiller {
public:
    BucketFiller(Work& work, Arena& arena, const MsmPlan& plan, const Meanwhile& meanwhile)
        : work_(work),
          plan_(plan),
          meanwhile_(meanwhile),
          lists_{arena.take<uint32_t>(size_t{plan.chunk_points} * plan.windows.count),
                 arena.take<uint32_t>(size_t{plan.chunk_points} * plan.windows.count)},
          turned_(arena.take<gpu::TurnedX<OnCard<F>>>(plan.chunk_points)),
          counter_(arena.take<uint32_t>(1)),
          adder_(work, arena, plan.longest_list()) {}

    void add(const gpu::Chunk& chunk, const gpu::Affine<OnCard<F>>* points, const gpu::Fr* scalars,
             Bucket<F>* buckets) {
        const gpu::Windows& windows = plan_.windows;
        work_.stream().zero(counter_, sizeof *counter_);
        work_.launch(chunk.slots, gpu::ListDigits<OnCard<F>>{scalars, chunk, points, turn<F>(), windows,
                                                             plan_.windows_per_list, lists_, turned_, counter_});
        uint32_t listed = 0;
        work_.download(&listed, counter_, sizeof listed);
        for (unsigned first = 0; first < windows.count; first += plan_.windows_per_list) {
            const unsigned sharing = std::min(plan_.windows_per_list, windows.count - first);
            const size_t start = size_t{first} * chunk.points;
            adder_.add({lists_.buckets + start, lists_.points + start}, listed * sharing, {points, turned_},
                       {buckets + first * windows.kite.buckets(), sharing * windows.kite.buckets()});
            work_.end_slice();
            if (meanwhile_) meanwhile_();
        }
    }

private:
    Work& work_;
    const MsmPlan& plan_;
    const Meanwhile& meanwhile_;
    gpu::BucketList lists_;
    gpu::TurnedX<OnCard<F>>* turned_;
    uint32_t* counter_;
    BucketAdder<F> adder_;
};

template <class F>
void fill_buckets(Work& work, Arena arena, const MsmPlan& plan, const Bases& bases, ScalarVectors scalars,
                  Bucket<F>* buckets, const Meanwhile& meanwhile) {
    BucketFiller<F> filler(work, arena, plan, meanwhile);
    const auto add = [&](const gpu::Chunk& chunk, const auto* points) {
        for (size_t i = 0; i < scalars.count; ++i)
            filler.add(chunk, points, scalars.first + i * bases.slots, buckets + i * plan.windows.buckets());
    };
    for (Chunks<F> chunks(work, arena, bases, {plan.chunk_points, plan.first_chunk_points()}); !chunks.is_done();)
        chunks.use_next(add);
}

/// For a small factor, this is twenty times as fast as a product with an element of Fr.
template <class F>
Point<F> times(const Point<F>& point, uint32_t factor) {
    Point<F> product;
    for (auto bit = std::bit_width(factor); bit-- > 0;) {
        product = product.doubled();
        if ((factor >> bit & 1) != 0) product += point;
    }
    return product;
}

template <class F>
Point<F> join_windows(std::span<const WindowSum<F>> sums, uint32_t radix) {
    WindowSum<F> total;
    for (size_t window = sums.size(); window-- > 0;)
        total = {times(total.u, radix) + sums[window].u, times(total.v, radix) + sums[window].v};
    return total.u + rho() * total.v;
}

}  // namespace

template <class F>
std::vector<Point<F>> msm(Work& work, Arena arena, const MsmPlan& plan, const Bases& bases, ScalarVectors scalars,
                          const Meanwhile& meanwhile) {
    const gpu::Windows& windows = plan.windows;
    const size_t bucket_count = size_t{scalars.count} * windows.buckets();
    auto* buckets = arena.take<Bucket<F>>(bucket_count);
    work.stream().zero(buckets, bucket_count * sizeof *buckets);
    fill_buckets<F>(work, arena, plan, bases, scalars, buckets, meanwhile);

    const std::vector<WindowSum<F>> sums =
        window_sums<F>(work, arena, windows.kite, scalars.count * windows.count, buckets);
    std::vector<Point<F>> totals(scalars.count);
    parallel_for(totals.size(), 1, [&](size_t i) {
        const Point<F> total = join_windows(std::span(sums).subspan(i * windows.count, windows.count), windows.radix());
        totals[i] = on_key_curve(total, bases.encoding);
    });
    return totals;
}

template std::vector<G1> msm(Work&, Arena, const MsmPlan&, const Bases&, ScalarVectors, const Meanwhile&);
template std::vector<G2> msm(Work&, Arena, const MsmPlan&, const Bases&, ScalarVectors, const Meanwhile&);

}  // namespace cuzk::cuda
