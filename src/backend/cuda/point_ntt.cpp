#include "backend/cuda/point_ntt.hpp"

#include "algebra/domain.hpp"
#include "backend/cuda/kernels/generator.hpp"
#include "backend/cuda/kernels/point_ntt.hpp"
#include "backend/cuda/work.hpp"

namespace cuzk::cuda {
namespace {

using CardPoint = gpu::Affine<gpu::Fp>;
using Sum = gpu::Xyzz<gpu::Fp>;
using gpu::Pairing;

/// The β of gpu::SplitScalar.
gpu::Fp beta() {
    const gpu::Wide lambda = gpu::SplitScalar::lambda();
    const Fr scalar = Fr(static_cast<uint64_t>(lambda >> 64)) * Fr(2).pow(64) + Fr(static_cast<uint64_t>(lambda));
    return std::bit_cast<gpu::Fp>((scalar * G1::generator()).affine().x * G1::generator().affine().x.inverse());
}

/// Points on the card, with the room to multiply half of them at once.
class Tile {
public:
    Tile(Card& card, unsigned most_bits)
        : bits_(bits_that_fit(card, most_bits)),
          memory_(card.allocate(bytes(bits_))),
          scratch_(memory_.data(), memory_.size()),
          points_(scratch_.take<CardPoint>(size())),
          work_(card, task_) {}

    unsigned bits() const { return bits_; }
    size_t size() const { return size_t{1} << bits_; }

    void load(size_t at, std::span<const G1Affine> points) {
        work_.stream().copy(points_ + at, points.data(), points.size_bytes());
    }
    void unload(size_t at, std::span<G1Affine> points) {
        work_.download(points.data(), points_ + at, points.size_bytes());
    }

    /// The first points, by a scalar each.
    void multiply(std::span<const Fr> scalars) {
        Arena arena = scratch_;
        make_affine(products(arena, points_, {Pairing::none}, scalars.size(), scalars, 0), scalars.size(), points_);
    }

    /// One level of a transform, with a twiddle for each block.
    void butterflies(Pairing pairing, std::span<const Fr> twiddles) {
        Arena arena = scratch_;
        const Sum* high = products(arena, points_ + pairing.distance(), pairing, size() / 2, twiddles, pairing.bit);
        Sum* sums = arena.take<Sum>(size());
        work_.launch(size(), gpu::PointButterflies{points_, pairing, high, sums});
        make_affine(sums, size(), points_);
        work_.stream().finish();
    }

private:
    static constexpr size_t multiples = gpu::SplitScalar::largest_digit;

    static size_t bytes(unsigned bits) {
        constexpr size_t per_pair =
            2 * sizeof(CardPoint) + sizeof(Fr) + sizeof(Sum) + multiples * (sizeof(Sum) + sizeof(CardPoint));
        return (per_pair << (bits - 1)) + 5 * Arena::padded(1);
    }

    static unsigned bits_that_fit(const Card& card, unsigned bits) {
        while (bits > tuning::fewest_point_tile_bits && in_granules(bytes(bits)) > card.room()) --bits;
        return bits;
    }

    /// Only the result stays in the arena.
    const Sum* products(Arena& arena, const CardPoint* points, Pairing pairing, size_t count,
                        std::span<const Fr> scalars, unsigned sharing_bits) {
        Sum* result = arena.take<Sum>(count);
        Arena rest = arena;
        const auto* factors = work_.upload<gpu::Fr>(rest, scalars);
        Sum* listed = rest.take<Sum>(multiples * count);
        auto* table = rest.take<CardPoint>(multiples * count);
        work_.launch(count, gpu::ListMultiples{points, pairing, count, listed});
        make_affine(listed, multiples * count, table);
        work_.launch(count, gpu::MultiplyPoints{table, count, factors, sharing_bits, beta_, result});
        return result;
    }

    /// With as few inversions as keep the card busy.
    void make_affine(const Sum* points, size_t count, CardPoint* affine) {
        using Kernel = gpu::MakeAffine<gpu::Fp>;
        const size_t threads = std::min<size_t>(work_.wave<Kernel>(), divide_up(count, 32));
        work_.launch(threads, Kernel{points, count, threads, affine});
    }

    const gpu::Fp beta_ = beta();
    unsigned bits_;
    CardMemory memory_;
    Arena scratch_;
    CardPoint* points_;
    trace::Timeline unread_;
    groth16::Task task_{unread_};
    Work work_;
};

/// Takes one tile through the levels that pair points by the index bits [first_bit, end_bit). The tile has a row for
/// each value of those bits, and each row is a run of consecutive points, of which the first is at `start`.
void transform_tile(Tile& tile, std::span<G1Affine> points, const Domain& domain, size_t start, unsigned first_bit,
                    unsigned end_bit) {
    const unsigned column_bits = tile.bits() - (end_bit - first_bit);
    const size_t run = size_t{1} << (column_bits == first_bit ? tile.bits() : column_bits);
    const auto row_at = [&](size_t at) { return points.subspan(start + (at >> column_bits << first_bit), run); };

    for (size_t at = 0; at < tile.size(); at += run) tile.load(at, row_at(at));
    const Fr root = domain.root().inverse();
    for (unsigned bit = end_bit; bit-- > first_bit;) {
        // Block b of any level has the twiddle root^reverse(b).
        std::vector<Fr> twiddles(size_t{1} << (end_bit - 1 - bit));
        fill_reversed_powers(twiddles, root.pow(reversed_bits(start >> (bit + 1), domain.log_size() - 1)),
                             root.pow(domain.size() / 2 / twiddles.size()));
        tile.butterflies({column_bits + bit - first_bit}, twiddles);
    }
    for (size_t at = 0; at < tile.size(); at += run) tile.unload(at, row_at(at));
}

}  // namespace

void multiply(Card& card, std::span<const Fr> scalars, std::span<G1Affine> points) {
    if (points.empty()) return;
    Tile tile(card, std::min(tuning::point_tile_bits, Domain(points.size()).log_size() + 1));
    for (size_t first = 0; first < points.size(); first += tile.size() / 2) {
        const std::span<G1Affine> some = points.subspan(first, std::min(tile.size() / 2, points.size() - first));
        tile.load(0, some);
        tile.multiply(scalars.subspan(first, some.size()));
        tile.unload(0, some);
    }
}

void transform(Card& card, std::span<G1Affine> points, const trace::Progress& progress, unsigned tile_bits) {
    const Domain domain(points.size());
    Tile tile(card, std::min(tile_bits, domain.log_size()));
    uint64_t done = 0;
    for (unsigned end_bit = domain.log_size(); end_bit > 0;) {
        // The last pass has whole blocks in a tile. Those before it take few levels, so that their rows are long.
        const unsigned first_bit = end_bit == tile.bits() ? 0 : std::max(tile.bits(), end_bit - (tile.bits() + 1) / 2);
        const size_t columns = tile.size() >> (end_bit - first_bit);
        for (size_t block = 0; block < points.size(); block += size_t{1} << end_bit) {
            for (size_t column = 0; column < size_t{1} << first_bit; column += columns) {
                transform_tile(tile, points, domain, block + column, first_bit, end_bit);
                progress(done += tile.size() * (end_bit - first_bit), points.size() * domain.log_size());
            }
        }
        end_bit = first_bit;
    }
}

}  // namespace cuzk::cuda
