// The CUDA backend as the engine uses it, against the CPU backend.

#include "backend/cuda/feed/kind_order.hpp"
#include "backend/cuda/key_plan.hpp"
#include "backend/cuda/msm/msm_plan.hpp"
#include "gpu/on_card.hpp"
#include "groth16/setup/preparation.hpp"
#include "support/proving.hpp"
#include "support/small_circuit.hpp"

namespace cuzk::test {
namespace {

using groth16::ProvingKey;
using testing::AllOf;
using testing::Not;

constexpr uint64_t mib = 1 << 20;

class CudaBackend : public OnCard {
protected:
    /// With `bytes` to spare beyond its context.
    std::unique_ptr<groth16::Backend> limited_to(uint64_t bytes) {
        return cuda::open_backend({.vram_limit = card->properties().context_bytes + bytes});
    }

    void expect_proof_of_the_cpu(ProvingKey& key, uint64_t seed) {
        ProvingKey twin(*small.cpu, small.circuit, *small.source);
        const r1cs::Witness witness = small.witness(seed);
        const groth16::Blinding blinding = groth16::Blinding::random();
        const groth16::Proof proof = key.prove(witness, blinding);
        EXPECT_EQ(proof.encode(), twin.prove(witness, blinding).encode());
        EXPECT_TRUE(groth16::verify(key.verifying_key(), proof, inputs_of(*small.circuit, witness)));
    }

    SmallCircuit small;
    trace::Timeline timeline;
};

TEST_F(CudaBackend, ProvesWithAResidentKey) {
    const auto backend = cuda::open_backend({});
    ProvingKey key(*backend, small.circuit, *small.source);
    expect_proof_of_the_cpu(key, 1);
    EXPECT_TRUE(key.placed().footprint().is_resident());
}

TEST_F(CudaBackend, ProvesWithAPreparedKey) {
    for (const auto form : {groth16::Form::prepared, groth16::Form::shifted}) {
        groth16::TestKey source = small.source_in(form);
        const auto backend = limited_to(64 * mib);
        ProvingKey key(*backend, small.circuit, source);
        expect_proof_of_the_cpu(key, 11);
        trace::Timeline spans;
        key.placed().quotient(small.witness(11), {spans});
        EXPECT_EQ(std::ranges::count(spans.spans(), "ntt", &trace::Span::name), 4);
        EXPECT_EQ(std::ranges::count(spans.spans(), "rows", &trace::Span::name), 1);
    }
}

TEST_F(CudaBackend, PreparesTheKeyOfTheTrapdoor) {
    r1cs::Builder builder;
    gadgets::unpack(builder, gadgets::advised_public(builder), gadgets::UnpackRow::difference, 100);
    const r1cs::Circuit shape = std::move(builder).finish();
    groth16::TestKey plain(shape, groth16::Trapdoor::from_seed(1), *small.cpu);
    groth16::TestKey expected(shape, groth16::Trapdoor::from_seed(1), *small.cpu, groth16::Form::shifted);
    groth16::Preparation derived(plain, shape, *limited_to(16 * mib),
                                 [](const std::string&) { return trace::ignore_progress; });
    EXPECT_TRUE(prepared_bytes(derived, shape) == prepared_bytes(expected, shape));
}

TEST_F(CudaBackend, StreamsAKeyWithinItsLimitAndGivesMemoryBack) {
    const auto backend = limited_to(4 * mib);
    const uint64_t idle = backend->status().vram_held;
    ProvingKey key(*backend, small.circuit, *small.source);
    expect_proof_of_the_cpu(key, 2);
    EXPECT_EQ(key.placed().footprint().card_bytes, 0U);
    EXPECT_THAT(backend->status().vram_held, AllOf(testing::Gt(idle), testing::Le(idle + 4 * mib)));
    backend->trim();
    EXPECT_EQ(backend->status().vram_held, idle);
}

TEST_F(CudaBackend, ServesSeveralWitnessesInOnePass) {
    const auto backend = limited_to(64 * mib);
    ProvingKey key(*backend, small.circuit, *small.source);
    ProvingKey twin(*small.cpu, small.circuit, *small.source);
    const std::array witnesses = {small.witness(3), small.witness(4)};
    const std::array pointers = {&witnesses[0], &witnesses[1]};
    const std::vector<groth16::Sums> found = key.placed().sums(pointers, {timeline});
    EXPECT_EQ(std::ranges::count(timeline.spans(), "bits.l", &trace::Span::name), 1);
    const std::vector<groth16::Sums> expected = twin.placed().sums(pointers, {timeline});
    for (size_t i = 0; i < witnesses.size(); ++i) {
        EXPECT_TRUE(found[i] == expected[i]) << i;
    }
}

TEST_F(CudaBackend, RefusesACircuitThatCannotFitWithTheFigures) {
    const auto backend = limited_to(16 * mib);
    const auto large = circuit(filecoin::CircuitId::parse("porep-2k"));
    EXPECT_THAT([&] { backend->forecast(*large, groth16::Form::plain, {}); },
                fails_with<OutOfCardMemory>("has room for 16 MiB, and this work needs"));
    EXPECT_THAT([] { cuda::open_backend({.ordinal = 99}); }, fails_with<DeviceError>("there is no card 99"));
}

TEST_F(CudaBackend, FailsClearlyWhileAnotherUserHoldsTheCardAndThenRecovers) {
    const auto backend = limited_to(64 * mib);
    ProvingKey key(*backend, small.circuit, *small.source);
    {
        std::vector<cuda::CardMemory> hog;
        while (card->room() != 0) hog.push_back(card->allocate(divide_up(card->room(), 2)));
        EXPECT_THAT([&] { key.placed().quotient(small.witness(5), {timeline}); },
                    fails_with<OutOfCardMemory>("has room for 0 MiB"));
    }
    expect_proof_of_the_cpu(key, 5);
}

TEST_F(CudaBackend, StopsAtAnyPauseAndWorksAfterwards) {
    const auto backend = limited_to(64 * mib);
    ProvingKey key(*backend, small.circuit, *small.source);
    const uint64_t idle = backend->status().vram_held;
    key.placed().warm({timeline});  // A task that reads pauses as often as its reads take.
    int all_pauses = 0;
    key.placed().quotient(small.witness(6), {timeline, [&] { ++all_pauses; }});
    for (const int last : {1, 4, all_pauses - 1, all_pauses}) {
        int pauses = 0;
        const groth16::Task task{timeline, [&] {
                                     if (++pauses == last) throw std::domain_error("cancelled");
                                 }};
        EXPECT_THROW(key.placed().quotient(small.witness(6), task), std::domain_error);
        backend->trim();
        EXPECT_EQ(backend->status().vram_held, idle);
    }
    expect_proof_of_the_cpu(key, 6);
}

TEST_F(CudaBackend, LetsAnUrgentKeyProveInsideAPause) {
    const auto backend = cuda::open_backend({});
    ProvingKey slow(*backend, small.circuit, *small.source);
    ProvingKey urgent(*backend, small.circuit, *small.source, {.urgent = true});
    for (ProvingKey* key : {&urgent, &slow}) key->placed().warm({timeline});
    int pauses = 0;
    const groth16::Task task{timeline, [&] {
                                 if (++pauses != 9) return;
                                 const uint64_t held = backend->status().vram_held;
                                 expect_proof_of_the_cpu(urgent, 7);
                                 EXPECT_EQ(backend->status().vram_held, held);
                             }};
    const r1cs::Witness witness = small.witness(8);
    const G1 interrupted = slow.placed().quotient(witness, task);
    EXPECT_GT(pauses, 9);
    EXPECT_TRUE(interrupted ==
                ProvingKey(*small.cpu, small.circuit, *small.source).placed().quotient(witness, {timeline}));
}

TEST_F(CudaBackend, ObeysItsHandicapsAndItsSpansSaySo) {
    const auto spans_with = [&](const cuda::Handicaps& handicaps) {
        trace::Timeline spans;
        const auto backend = cuda::open_backend({0, card->properties().context_bytes + 64 * mib, handicaps});
        ProvingKey key(*backend, small.circuit, *small.source);
        key.placed().quotient(small.witness(10), {spans});
        expect_proof_of_the_cpu(key, 10);
        return spans.spans();
    };
    const auto has = [](const std::string& name, const std::string& detail = {}) {
        return testing::Contains(AllOf(testing::Field(&trace::Span::name, name),
                                       testing::Field(&trace::Span::detail, testing::StartsWith(detail))));
    };
    EXPECT_THAT(spans_with({}), AllOf(has("stream"), has("stream.decode"), has("stream.copy"), has("ntt", "to_coset"),
                                      Not(has("msm.h", "window_bits=5 "))));
    EXPECT_THAT(spans_with({.widest_window = 5, .unpinned = true}), has("msm.h", "window_bits=5 "));
}

TEST_F(CudaBackend, SumsAStreamedKeyThatIsMostlyBitsOrMostlyFields) {
    r1cs::Builder builder;
    for (int i = 0; i < 30; ++i) {
        gadgets::advised_public(builder);
        gadgets::unpack(builder, builder.advised(), gadgets::UnpackRow::difference, 64);
    }
    const auto bits = std::make_shared<const r1cs::Circuit>(std::move(builder).finish());
    const auto fields = emulated() ? small.circuit : circuit(filecoin::CircuitId::parse("wpost-2k"));
    ASSERT_TRUE(!cuda::is_mostly_fields(*bits) && cuda::is_mostly_fields(*fields));
    const std::array witnesses = {
        r1cs::solve(*bits, r1cs::Advice(60, Fr(0x1234'5678'9abc'def1))),
        emulated() ? small.witness(1) : r1cs::solve(*fields, checked(fixture_request("wpost-2k")).advice[0])};
    const auto backend = limited_to((emulated() ? 4 : 64) * mib);
    for (const auto& [shape, witness] : {std::pair{bits, &witnesses[0]}, {fields, &witnesses[1]}}) {
        groth16::TestKey source(*shape, groth16::Trapdoor::from_seed(1), *small.cpu);
        const auto points = std::make_shared<groth16::KeyPoints>(shape, source);
        const auto placed = backend->place(points, {});
        EXPECT_TRUE(placed->sums({&witness, 1}, {timeline}) ==
                    small.cpu->place(points, {})->sums({&witness, 1}, {timeline}));
        EXPECT_NE(placed->footprint().streamed_rest, 0U);
        EXPECT_TRUE(placed->footprint().is_in_memory);
    }
}

TEST_F(CudaBackend, ReadsTheBitsOfTheNextPartDuringTheMsmOfTheLastIfBothFit) {
    r1cs::Builder builder;
    for (int i = 0; i < 30; ++i) {
        gadgets::advised_public(builder);
        const r1cs::Num value = builder.advised();
        gadgets::unpack(builder, value, gadgets::UnpackRow::difference, 64);
        gadgets::multiply(builder, value, value);
    }
    const auto shape = std::make_shared<const r1cs::Circuit>(std::move(builder).finish());
    const std::array witnesses = {r1cs::solve(*shape, r1cs::Advice(60, Fr(0x1234'5678'9abc'def1))),
                                  r1cs::solve(*shape, r1cs::Advice(60, Fr(0x0fed'cba9'8765'4321)))};
    const std::array pointers = {&witnesses[0], &witnesses[1]};
    for (const auto form : {groth16::Form::plain, groth16::Form::shifted}) {
        groth16::TestKey source(*shape, groth16::Trapdoor::from_seed(1), *small.cpu, form);
        const auto points = std::make_shared<groth16::KeyPoints>(shape, source);
        const auto backend = limited_to(256 * mib);
        ProvingKey(*backend, small.circuit, *small.source).prove(small.witness(1));  // Leaves more scratch memory.
        trace::Timeline spans;
        const std::vector found = backend->place(points, {})->sums(pointers, {spans});
        const std::vector expected = small.cpu->place(points, {})->sums(pointers, {timeline});
        EXPECT_TRUE(found == expected);

        std::string order;
        for (const trace::Span& span : spans.spans()) {
            if (span.name.starts_with("bits.") || span.name.starts_with("msm.")) order += span.name + ' ';
        }
        EXPECT_THAT(order, AllOf(testing::HasSubstr("msm.b bits.l msm.b"), testing::HasSubstr("msm.l bits.a msm.l")));
    }
}

using EmulatedCard = CudaBackend;

/// A real card needs more scratch memory than this, and takes the same path with the streamed PoRep key below.
TEST_F(EmulatedCard, EvaluatesTheRowsAgainWhereOnlyTwoVectorsFit) {
    const auto shape = circuit(filecoin::CircuitId::parse("winning-2k"));  // Its vectors have 4 MiB.
    const r1cs::Witness witness = r1cs::solve(*shape, checked(fixture_request("winning-2k")).advice[0]);
    const auto backend = limited_to(12 * mib);
    for (const auto form : {groth16::Form::plain, groth16::Form::shifted}) {
        groth16::TestKey source(*shape, groth16::Trapdoor::from_seed(1), *small.cpu, form);
        trace::Timeline spans;
        const G1 found = ProvingKey(*backend, shape, source).placed().quotient(witness, {spans});
        EXPECT_EQ(std::ranges::count(spans.spans(), "rows", &trace::Span::name), 2);
        EXPECT_TRUE(found == ProvingKey(*small.cpu, shape, source).placed().quotient(witness, {timeline}));
    }
}

using RealCard = OnCard;

TEST_F(RealCard, MakesTheKeysAndProofsOfBellperson) {
    ASSERT_FALSE(emulated());
    expect_bytes_of_bellperson(*cuda::open_backend({}), "wpost-2k");
    expect_bytes_of_bellperson(*cuda::open_backend({}), "winning-2k");
}

TEST_F(RealCard, MakesThePorepKeyAndProofOfBellpersonResidentOrStreamed) {
    ASSERT_FALSE(emulated());
    expect_bytes_of_bellperson(*cuda::open_backend({}), "porep-2k");
    expect_bytes_of_bellperson(*cuda::open_backend({.vram_limit = card->properties().context_bytes + 400 * mib}),
                               "porep-2k");
}

TEST_F(RealCard, PreparesThePorepKeyOfTheTrapdoorAndProvesWithItInLittleRoom) {
    ASSERT_FALSE(emulated());
    const auto shape = circuit(filecoin::CircuitId::parse("porep-2k"));
    const auto backend = cuda::open_backend({});
    groth16::TestKey plain(*shape, groth16::Trapdoor::from_seed(1), *backend);
    groth16::TestKey expected(*shape, groth16::Trapdoor::from_seed(1), *backend, groth16::Form::shifted);
    groth16::Preparation derived(plain, *shape, *backend, [](const std::string&) { return trace::ignore_progress; });
    EXPECT_TRUE(prepared_bytes(derived, *shape) == prepared_bytes(expected, *shape));

    const auto small_card = cuda::open_backend({.vram_limit = card->properties().context_bytes + 400 * mib});
    const filecoin::CheckedRequest request = checked(fixture_request("porep-2k"));
    const groth16::Proof proof = ProvingKey(*small_card, shape, derived).prove(r1cs::solve(*shape, request.advice[0]));
    EXPECT_TRUE(groth16::verify(plain.verifying_key(), proof, request.inputs[0]));
}

TEST(KeyPlans, GiveASmallerCardShorterSlicesForLittleMoreWork) {
    const auto on = [](uint32_t multiprocessors) { return cuda::MsmProblem{1 << 27, 96, true, multiprocessors}; };
    const cuda::MsmPlan large = cuda::plan_msm(on(132), SIZE_MAX);
    const cuda::MsmPlan small = cuda::plan_msm(on(46), SIZE_MAX);
    EXPECT_LE(small.longest_list(), large.longest_list() / 2);
    EXPECT_LE(small.cost(on(46)), 1.02 * large.cost(on(132)));
}

TEST(KeyPlans, StartALongStreamedMsmWithSmallChunksThatGrow) {
    const cuda::MsmPlan plan = cuda::plan_msm({1 << 27, 96, true, 132}, 4200 * mib);
    EXPECT_LT(plan.first_chunk_points(), plan.chunk_points / 2);
    EXPECT_FALSE(cuda::plan_msm({1 << 18, 96, true, 132}, SIZE_MAX).starts_small);
    std::vector<uint32_t> sizes;
    for (const auto& piece : cuda::KindOrder(groth16::Region::bits).pieces({0, 50}, {.most = 12, .first = 4}))
        sizes.push_back(piece.count);
    EXPECT_THAT(sizes, testing::ElementsAre(4, 6, 9, 12, 12, 7));
}

TEST(KeyPlans, FitTheLargestCircuitsBesideWinningPostOnANineGibibyteCardAndKeepHOnOneOf24) {
    constexpr uint64_t room = (9216 - 564) * mib;  // Less a context.
    const auto sizes_of = [](const char* id) {
        return cuda::key_sizes(filecoin::compile(filecoin::CircuitId::parse(id)), groth16::Form::plain, 132);
    };
    uint64_t taken = 0;
    for (const char* id : {"winning-64g", "winning-32g"}) {
        const cuda::KeySizes sizes = sizes_of(id);
        const cuda::UrgentPlan urgent = cuda::plan_urgent(sizes, room, room - taken);
        taken += sizes.bytes_of(urgent.resident) + cuda::in_granules(urgent.scratch);
    }
    for (const char* id : {"porep-64g", "snap-64g", "wpost-64g"}) {
        const cuda::KeySizes sizes = sizes_of(id);
        const auto on = [&](uint64_t free) {
            return sizes.footprint(cuda::plan_parts(sizes, {free}, {}, groth16::Reuse::nothing));
        };
        EXPECT_LE(taken + on(room - taken).card_bytes + sizes.scratch.least, room) << id;
        EXPECT_EQ(on(23'000 * mib).streamed_h, 0U) << id;
        EXPECT_TRUE(on(79'000 * mib).is_resident()) << id;
    }
}

}  // namespace
}  // namespace cuzk::test
