// The arithmetic of the CUDA backend. With points[i] = logs[i]·G, any sum of them is known from one dot product.
#include <numeric>

#include "backend/cpu/backend.hpp"
#include "backend/cpu/generator.hpp"
#include "backend/cpu/ntt.hpp"
#include "backend/cuda/msm/bit_sum.hpp"
#include "backend/cuda/msm/msm.hpp"
#include "backend/cuda/point_digits.hpp"
#include "backend/cuda/point_ntt.hpp"
#include "backend/cuda/point_tiles.hpp"
#include "backend/cuda/quotient/ntt.hpp"
#include "gpu/on_card.hpp"

namespace cuzk::test {
namespace {

constexpr size_t for_the_order = cuda::Arena::padded(sizeof(gpu::Jump));

using Scalars = std::vector<Fr>;
using Pattern = std::pair<std::string, Scalars>;

Scalars generate(size_t count, const std::function<Fr(size_t)>& value) {
    Scalars values(count);
    for (size_t i = 0; i < count; ++i) values[i] = value(i);
    return values;
}

/// Long runs of equal bits, where carries and signed digits go wrong.
Fr with_runs(std::mt19937_64& random) { return Fr(2).pow(random() % 255) - Fr(2).pow(random() % 255); }

std::vector<Pattern> scalar_patterns(size_t count, std::mt19937_64& random) {
    const Fr half = Fr(2).inverse();  // (r + 1)/2: where the sign flips.
    const Scalars edges = {Fr(), Fr(1), -Fr(1), half, -half, Fr(2).pow(253), Fr(2).pow(254)};
    const Fr crowd = random_scalar(random);
    return {
        {"zeros", Scalars(count)},
        {"one overfull bucket", generate(count, [&](size_t i) { return i % 16 == 5 ? random_scalar(random) : crowd; })},
        {"edges",
         generate(count, [&](size_t i) { return i % 2 == 0 ? edges[random() % edges.size()] : with_runs(random); })},
        {"uniform", generate(count, [&](size_t) { return random_scalar(random); })}};
}

std::vector<Pattern> log_patterns(size_t count, std::mt19937_64& random) {
    const Fr log = random_scalar(random);
    return {{"distinct", generate(count, [&](size_t) { return random_scalar(random); })},
            {"equal, opposite and infinite",
             generate(count, [&](size_t) { return std::array{log, log, -log, Fr()}[random() % 4]; })}};
}

template <class F>
class Sums : public OnCard {
protected:
    /// Points on the card, or in host memory from where they are streamed.
    struct Stored {
        cuda::Bases bases(cuda::Work& work, cuda::Arena& arena, cuda::Bases slots) const {
            slots.resident = on_card.data();
            if (feed) slots.inflow.emplace(work, arena, cuda::Portion{&*feed}, 0);
            return slots;
        }

        cuda::CardMemory on_card;
        std::optional<cuda::PointFeed> feed;
    };

    Stored store(const Scalars& logs, bool resident, groth16::Region region = groth16::Region::stored_fields) {
        LargeArray<uint8_t> bytes(logs.size() * sizeof(Affine<F>));
        cpu::multiply_generator<F>(logs, {reinterpret_cast<Affine<F>*>(bytes.data()), logs.size()});
        Stored stored;
        if (resident) {
            stored.on_card = card->allocate(bytes.size());
            cuda::Stream().copy(stored.on_card.data(), bytes.data(), bytes.size());
        } else {
            stored.feed.emplace(
                groth16::PointList{groth16::memory_medium(std::move(bytes)), 0, logs.size(), sizeof(Affine<F>)},
                cuda::KindOrder(region));
        }
        return stored;
    }

    /// Runs within exactly the memory that the plan states. `scalars` are one or more vectors.
    void expect_msm(const cuda::MsmPlan& plan, const Stored& points, const Scalars& logs, const Scalars& scalars) {
        const auto vectors = static_cast<uint32_t>(scalars.size() / logs.size());
        const cuda::MsmProblem problem{logs.size(), sizeof(Affine<F>), points.feed.has_value(),
                                       card->properties().multiprocessors, vectors};
        const std::vector<Point<F>> found =
            run(plan.bytes(problem) + cuda::Arena::padded(scalars.size() * sizeof(Fr)) + for_the_order,
                [&](cuda::Work& work, cuda::Arena arena) {
                    const auto* values = work.upload<gpu::Fr, Fr>(arena, scalars);
                    const cuda::Bases bases = points.bases(work, arena, {logs.size()});
                    return cuda::msm<F>(work, arena, plan, bases, {values, vectors});
                });
        for (size_t i = 0; i < vectors; ++i) {
            const Fr log = std::inner_product(logs.begin(), logs.end(), &scalars[i * logs.size()], Fr());
            EXPECT_TRUE(found.at(i) == log * Point<F>::generator()) << "vector " << i;
        }
    }

    std::mt19937_64 random{testing::UnitTest::GetInstance()->current_test_info()->line() + 0ULL};
};
using Groups = testing::Types<Fp, Fp2>;
TYPED_TEST_SUITE(Sums, Groups);

TYPED_TEST(Sums, MsmIsRightForEveryPatternOfPointsAndScalars) {
    for (const size_t count : {size_t{1}, this->emulated() ? size_t{331} : size_t{20'001}}) {
        for (const auto& [points_name, logs] : log_patterns(count, this->random)) {
            const auto points = this->store(logs, true);
            for (const auto& [scalars_name, scalars] : scalar_patterns(count, this->random)) {
                SCOPED_TRACE(testing::Message() << count << " points, " << points_name << ", " << scalars_name);
                this->expect_msm({cuda::all_windows().back(), 1 << 15, cuda::all_windows().back().count}, points, logs,
                                 scalars);
            }
        }
    }
}

TYPED_TEST(Sums, MsmIsRightForEveryPlan) {
    const uint32_t count = this->emulated() ? 40 : 9'000;
    const Scalars logs = log_patterns(count, this->random)[0].second;
    Scalars scalars = scalar_patterns(2 * count, this->random)[2].second;
    for (size_t i = 0; i < scalars.size(); i += 3) scalars[i] = random_scalar(this->random);
    const auto resident = this->store(logs, true);
    const auto streamed = this->store(logs, false);
    for (const gpu::Windows& windows : cuda::all_windows()) {
        if (this->emulated() && windows.count < 25) continue;
        const cuda::MsmPlan plan{windows, static_cast<uint32_t>(count / (1 + this->random() % 5)),
                                 static_cast<unsigned>(1 + this->random() % windows.count), windows.count % 2 == 0};
        SCOPED_TRACE(testing::Message() << windows.count << " windows, " << plan.windows_per_list
                                        << " a list, chunks of " << plan.chunk_points);
        this->expect_msm(plan, this->random() % 2 == 0 ? resident : streamed, logs, scalars);
    }
}

TYPED_TEST(Sums, BitsChooseAmongThePointsOfASubset) {
    const size_t slots = this->emulated() ? 32 * 150 : 32 * 3001;
    r1cs::BitVector members(slots);
    std::vector<r1cs::BitVector> all_bits(21, members);  // Some, all, none, and then some.
    for (size_t slot = 0; slot < slots; ++slot) {
        if (this->random() % 4 != 0 && slot / 1000 != 2) members.set(slot);
        for (size_t i = 0; i < all_bits.size(); ++i) {
            if (i == 1 || (i != 2 && this->random() % 2 == 0)) all_bits[i].set(slot);
        }
    }
    const r1cs::Subset subset(members);
    const std::vector<Pattern> patterns = log_patterns(subset.size(), this->random);
    for (const auto& [witnesses, resident, pattern] : std::vector<std::tuple<size_t, bool, size_t>>{
             {1, true, 1}, {3, false, 1}, {10, true, 0}, {11, true, 1}, {21, false, 0}}) {
        const auto& [name, logs] = patterns[pattern];
        const std::span bits = std::span(all_bits).first(witnesses);
        const auto points = this->store(logs, resident, groth16::Region::bits);
        const size_t bytes =
            cuda::bit_sum_need(slots, bits.size(), !resident, this->card->properties().multiprocessors).least;
        const auto found = this->run(
            bytes + for_the_order + cuda::Arena::padded(subset.words().size_bytes()),
            [&](cuda::Work& work, cuda::Arena arena) {
                const cuda::Bases bases = points.bases(
                    work, arena, {slots, false, &subset, work.upload<gpu::SubsetWord>(arena, subset.words())});
                std::vector<const uint32_t*> on_card(bits.size());
                for (size_t i = 0; i < bits.size(); ++i) on_card[i] = work.upload<uint32_t>(arena, bits[i].words());
                return cuda::BitSums<TypeParam>(work, arena, bases, on_card).finish();
            });
        for (size_t i = 0; i < bits.size(); ++i) {
            Fr log;
            for (size_t slot = 0; slot < slots; ++slot) {
                if (members[slot] && bits[i][slot]) log += logs[subset.rank(slot)];
            }
            EXPECT_TRUE(found.at(i) == log * Point<TypeParam>::generator())
                << name << ", witness " << i << " of " << witnesses;
        }
    }
}

TYPED_TEST(Sums, BothBackendsMultiplyTheGenerator) {
    const Scalars scalars = scalar_patterns(201, this->random)[2].second;
    std::vector<Affine<TypeParam>> expected(scalars.size());
    for (size_t i = 0; i < scalars.size(); ++i) expected[i] = (scalars[i] * Point<TypeParam>::generator()).affine();
    for (const auto& backend : {cuda::open_backend({}), cpu::open_backend()}) {
        std::vector<Affine<TypeParam>> found(scalars.size());
        backend->multiply_generator(scalars, found);
        EXPECT_TRUE(found == expected) << backend->status().name;
    }
}

using Transforms = OnCard;

TEST_F(Transforms, AgreeWithTheTextbookAtEverySize) {
    std::mt19937_64 random(1);
    for (unsigned log_size = 3; log_size <= 21; ++log_size) {
        if (emulated() && log_size > 14 && log_size != 19) continue;  // 19 has passes of ten levels.
        const Domain domain(size_t{1} << log_size);
        using enum cuda::Transform;
        const cuda::Ntt ntt(domain, {from_domain, to_domain, from_coset, to_coset});
        const cuda::Table table(ntt.table());
        const auto transformed = [&](cuda::Transform transform, Scalars values) {
            return run(values.size() * sizeof(Fr) + cuda::Arena::padded(ntt.table_bytes()),
                       [&](cuda::Work& work, cuda::Arena arena) {
                           auto* data = work.upload<gpu::Fr, Fr>(arena, values);
                           ntt.run(work, table.fetch(work, arena), transform, data);
                           work.download(values.data(), data, values.size() * sizeof(Fr));
                           return values;
                       });
        };
        const Scalars coefficients =
            generate(domain.size(), [&](size_t i) { return i % 5 == 0 ? -Fr(random() % 3) : random_scalar(random); });
        const Fr n(domain.size());
        const Scalars scaled = generate(domain.size(), [&](size_t i) { return coefficients[i] * n; });
        const auto values_at = [&](const Fr& shift) {
            Scalars values = coefficients;
            cpu::Ntt(domain).evaluate(values, shift);
            reverse_index_bits(values);
            return values;
        };
        const Scalars on_coset = values_at(Domain::coset_shift());
        const Scalars on_domain = values_at(Fr::one());
        EXPECT_TRUE(transformed(to_coset, coefficients) == on_coset) << log_size;
        EXPECT_TRUE(transformed(from_coset, on_coset) == scaled) << log_size;
        EXPECT_TRUE(transformed(to_domain, coefficients) == on_domain) << log_size;
        EXPECT_TRUE(transformed(from_domain, on_domain) == scaled) << log_size;
    }
}

struct PointTransforms : OnCard {
    static std::vector<G1Affine> points_of(const Scalars& logs) {
        std::vector<G1Affine> points(logs.size());
        cpu::multiply_generator<Fp>(logs, points);
        return points;
    }

    std::mt19937_64 random{5};
};

TEST_F(PointTransforms, MultiplyAnyPointByAnyScalar) {
    const Fr lambda = Fr(0xd201000000010000).squared() - Fr::one();
    const Fr half = (lambda - Fr::one()) * Fr(2).inverse();  // Where the low half changes its sign.
    std::vector<Pattern> patterns = scalar_patterns(40, random);
    patterns.emplace_back("near the split", generate(40, [&](size_t i) {
                              return std::array{lambda, -lambda, half, lambda + half, lambda * half}[i / 8] +
                                     Fr(i % 8) - Fr(4);
                          }));
    for (const auto& [points_name, logs] : log_patterns(40, random)) {
        for (const auto& [name, scalars] : patterns) {
            std::vector<G1Affine> points = points_of(logs);
            cuda::multiply(*card, scalars, points, /*tile_bits=*/4);
            EXPECT_TRUE(points == points_of(generate(40, [&](size_t i) { return logs[i] * scalars[i]; })))
                << points_name << ", " << name;
        }
    }
}

TEST_F(PointTransforms, MultiplyAlikeWithEverySetOfDigits) {
    const Fr lambda = Fr(gpu::curve_parameter).squared() - Fr::one();
    // Every a + b·λ with small parts, some with large parts, and random scalars.
    const Fr half = (lambda - Fr::one()) * Fr(2).inverse();
    Scalars scalars = generate(169, [&](size_t i) { return Fr(i % 13) - Fr(6) + (Fr(i / 13) - Fr(6)) * lambda; });
    for (const Fr& a : {half, -half}) scalars.insert(scalars.end(), {a + half * lambda, a - half * lambda});
    while (scalars.size() < 200) scalars.push_back(random_scalar(random));
    const Scalars logs = generate(scalars.size(), [&](size_t) { return random_scalar(random); });
    const auto expected = points_of(generate(scalars.size(), [&](size_t i) { return logs[i] * scalars[i]; }));

    cuda::PointTiles tiles(*card, 8);
    for (const gpu::DigitSet& digits : {cuda::sliding_digits(), cuda::aligned_digits(), cuda::unit_digits()}) {
        std::vector<G1Affine> points = points_of(logs);
        tiles.pass(
            1, [&](size_t) { return cuda::PointTiles::Tile{{points}, scalars}; },
            [&](size_t, auto* on_card, auto* factors) { tiles.multiply({on_card, 200}, factors, 1, digits); });
        EXPECT_TRUE(points == expected) << digits.entries << " entries";
    }
}

TEST_F(PointTransforms, AreThoseOfTheLogarithmsWhateverTheTile) {
    const Domain domain(emulated() ? 128 : 1 << 13);
    for (const auto& [name, logs] : log_patterns(domain.size(), random)) {
        Scalars expected = logs;
        cpu::Ntt(domain).interpolate(expected, Fr::one());
        for (Fr& value : expected) value *= Fr(domain.size());
        reverse_index_bits(expected);
        for (const unsigned tile_bits : {domain.log_size() - 4, domain.log_size() - 1, domain.log_size() + 1}) {
            std::vector<G1Affine> points = points_of(logs);
            cuda::transform(*card, points, trace::ignore_progress, tile_bits);
            EXPECT_TRUE(points == points_of(expected)) << name << ", " << tile_bits;
        }
    }
}

}  // namespace
}  // namespace cuzk::test
