// SnarkPack against the reference's bytes, and against provers that cheat.
#include <fmt/format.h>

#include "algebra/lockstep.hpp"
#include "base/hash.hpp"
#include "filecoin/porep/batch.hpp"
#include "fuzz/targets.hpp"
#include "support/fixtures.hpp"
#include "support/simulated_proofs.hpp"

namespace cuzk::test {
namespace {

using namespace snarkpack;
using filecoin::porep::Batch;

TEST(Pairings, SharedLoopsGiveWhatBlstGivesPairByPair) {
    std::mt19937_64 random(1);
    std::vector<G1Affine> p(35);
    std::vector<G2Affine> q(p.size());
    Fr exponent;
    for (size_t i = 2; i < p.size(); ++i) {
        const std::array logs = {random_scalar(random), random_scalar(random)};
        p[i] = (logs[0] * G1::generator()).affine();
        q[i] = (logs[1] * G2::generator()).affine();
        exponent += logs[0] * logs[1];
    }
    p[0] = p[2];  // Each of these is paired with infinity.
    q[1] = q[2];
    Gt base;
    blst_miller_loop(&base.raw, blst_p2_affine_generator(), blst_p1_affine_generator());
    blst_final_exp(&base.raw, &base.raw);

    const Gt once = base.pow(exponent);
    EXPECT_TRUE(pairing_products({{{p, q}}, {}, {{p, q}, {p, q}}}) == (std::vector{once, Gt(), once * once}));
    EXPECT_TRUE(Gt::from_compressed(as_bytes(once.compressed())) == once);
    EXPECT_FALSE(Gt::from_compressed(as_bytes(Gt().compressed())));
}

template <class F>
void expect_lockstep_to_match_single_points() {
    std::mt19937_64 random(1);
    const Affine<F> p = (random_scalar(random) * Point<F>::generator()).affine();
    const Affine<F> q = Point<F>::generator().affine();
    const std::vector<Affine<F>> points = {p, p, p, p, {}, {}};
    const std::vector<Affine<F>> terms = {q, p, -p, {}, q, {}};
    std::vector<Affine<F>> sums = points;
    add_each<F>(sums, terms);
    for (size_t i = 0; i < sums.size(); ++i) EXPECT_TRUE(sums[i] == (Point(points[i]) += terms[i]).affine());
    for (const Fr& factor : {Fr(), Fr::one(), -Fr::one(), Fr(curve_parameter), random_scalar(random)}) {
        const std::vector products = multiply_each<F>(terms, factor);
        for (size_t i = 0; i < terms.size(); ++i) EXPECT_TRUE(products[i] == Point(terms[i]).times(factor).affine());
    }
}

TEST(Lockstep, TakesEqualOppositeAndInfinitePoints) {
    expect_lockstep_to_match_single_points<Fp>();
    expect_lockstep_to_match_single_points<Fp2>();
}

class ReferenceAggregate : public testing::TestWithParam<size_t> {};
INSTANTIATE_TEST_SUITE_P(, ReferenceAggregate, testing::Values(2, 16, 128), testing::PrintToStringParamName());

TEST_P(ReferenceAggregate, IsOursByteForByte) {
    std::vector<groth16::Proof> proofs;
    for (size_t i = 0; i < GetParam(); ++i) {
        const auto log = [&](char name) {
            return truncated_scalar(sha256({as_bytes(fmt::format("aggregate {} {}", name, i))}));
        };
        proofs.push_back({(log('a') * G1::generator()).affine(), (log('b') * G2::generator()).affine(),
                          (log('c') * G1::generator()).affine()});
    }
    const Aggregate ours = aggregate(Srs::from_seed(1, GetParam()), proofs, sha256({as_bytes("aggregate binding")}));
    const std::string expected = data_file(fmt::format("aggregates/{}.aggregate", GetParam()));
    EXPECT_TRUE(ours.encode() == expected);
    EXPECT_TRUE(Aggregate::decode(as_bytes(expected), GetParam()).value().encode() == expected);
}

TEST(SrsFile, IsTheReferencesAndIsRefusedIfShortOrDamaged) {
    const std::string bytes = data_file("aggregates/2.srs");
    EXPECT_TRUE(Srs::file_from_seed(1, 2) == bytes);
    const TemporaryFolder folder;
    const auto read = [&](const std::string& content, size_t proofs) {
        write_file(folder / "srs", as_bytes(content));
        return Srs::read(InputFile(folder / "srs"), proofs);
    };
    const Srs srs = read(bytes, 2);
    EXPECT_TRUE(srs.g == Srs::from_seed(1, 2).g && srs.h == Srs::from_seed(1, 2).h);
    EXPECT_THAT([&] { read(bytes, 4); }, fails_with<KeyError>("has 4 powers, and this aggregate needs 8"));
    for (const size_t size : {size_t{0}, size_t{198}, bytes.size() - 1})
        EXPECT_THAT([&] { read(bytes.substr(0, size), 2); }, fails_with<KeyError>("srs is cut short"));
    EXPECT_THAT([&] { read(std::string(bytes).replace(52, 48, 48, '\0'), 2); },
                fails_with<KeyError>("is damaged at byte 52"));
}

struct ThreeProofs : testing::Test {
    ThreeProofs() {
        for (const std::vector<Fr>& own : inputs) proofs.push_back(simulator.prove(own));
    }

    bool holds(const std::string& bytes) const { return verify(srs, simulator.key, inputs, binding, as_bytes(bytes)); }
    std::string aggregated() const { return aggregate(srs, proofs, binding).encode(); }

    Simulator simulator{2};
    std::vector<std::vector<Fr>> inputs = {{Fr(1), Fr(2)}, {Fr(3), Fr(4)}, {Fr(5), Fr(6)}};
    std::vector<groth16::Proof> proofs;
    Srs srs = Srs::from_seed(1, 4);
    Bytes32 binding{7};
};

/// 256 proofs are the fewest whose first fold has several pieces.
TEST_F(ThreeProofs, HoldWhenRepeatedBeyondOnePieceOfAFold) {
    while (proofs.size() < 129) {
        proofs.push_back(proofs[proofs.size() - 3]);
        inputs.push_back(inputs[inputs.size() - 3]);
    }
    srs = Srs::from_seed(1, 256);
    EXPECT_TRUE(holds(aggregated()));
}

TEST_F(ThreeProofs, HoldOnlyForTheirInputsOrderAndBinding) {
    const std::string bytes = aggregated();
    EXPECT_TRUE(holds(bytes));
    EXPECT_FALSE(holds(bytes + '\0'));
    const auto original = inputs;
    for (const auto& others : {std::vector{original[1], original[0], original[2]},
                               {original[0], original[1], {Fr(5), Fr(7)}},
                               {original[0], original[1], {Fr(5)}},
                               {original[0], original[1]}}) {
        inputs = others;
        EXPECT_FALSE(holds(bytes));
    }
    inputs = original;
    binding[0] ^= 1;
    EXPECT_FALSE(holds(bytes));
}

TEST_F(ThreeProofs, DoNotHoldWithAnyElementNegated) {
    const std::string bytes = aggregated();
    size_t elements = 0;
    const auto negate = [&](size_t at, const std::string& negative) {
        const std::string altered = std::string(bytes).replace(at, negative.size(), negative);
        EXPECT_TRUE(Aggregate::decode(as_bytes(altered), 4)) << at;
        EXPECT_FALSE(holds(altered)) << at;
        ++elements;
        return at + negative.size();
    };
    for (size_t at = 0; at < bytes.size();) {
        const ByteView rest = as_bytes(bytes).subspan(at);
        const auto first = [&](size_t size) { return rest.first(std::min(size, rest.size())); };
        if (from_little_endian<uint32_t>(rest) == 4) {
            at += sizeof(uint32_t);
        } else if (const auto element = Gt::from_compressed(first(Gt::compressed_size))) {
            at = negate(at, element->pow(-Fr::one()).compressed());
        } else if (const auto point = G2Affine::from_compressed(first(96)); point && point->in_subgroup()) {
            at = negate(at, std::string(as_text((-*point).compressed())));
        } else {
            at = negate(at, std::string(as_text((-G1Affine::from_compressed(first(48)).value()).compressed())));
        }
    }
    EXPECT_EQ(elements, 6 + 2 * 12 + 11);
}

TEST_F(ThreeProofs, DoNotHoldIfErrorsCancelWithoutTheWeights) {
    proofs[0].c = (G1(proofs[0].c) + G1::generator()).affine();
    proofs[1].c = (G1(proofs[1].c) + -G1::generator()).affine();
    EXPECT_FALSE(holds(aggregated()));
}

/// The prover follows the protocol but for its claim, so that the openings and Groth16's equation both hold.
TEST_F(ThreeProofs, DoNotHoldForAClaimThatTheCommittedProofsDoNotHave) {
    const auto with_claim_of = [&](const std::vector<groth16::Proof>& committed) {
        Argument argument = begin_argument(srs, committed, binding);
        Vectors claimed = begin_argument(srs, proofs, binding).vectors;
        claimed.a = defer_weights(claimed, argument.transcript.r()).weighted_a;
        const Claim other = claim_of(claimed);
        argument.claim = {argument.claim.commitments, other.ab, other.c};
        return argue(srs, argument).encode();
    };
    EXPECT_TRUE(holds(with_claim_of(proofs)));
    EXPECT_FALSE(holds(with_claim_of({proofs[1], proofs[0], proofs[2]})));
}

TEST(AggregateDecoder, TakesNothingOutsideTheGroups) {
    const std::string bytes = aggregate_seed();
    ASSERT_TRUE(fuzz_aggregate(bytes));
    for (size_t at = 1; at < bytes.size(); at += 93) {
        std::string altered = bytes;
        altered[at] ^= 1;
        EXPECT_FALSE(fuzz_aggregate(altered)) << at;
    }
    constexpr size_t count_at = 5 * Gt::compressed_size + G1Affine::compressed_size;
    EXPECT_FALSE(fuzz_aggregate(std::string(bytes).replace(count_at, 1, "\4")));
}

struct Seals : testing::Test {
    void make(uint64_t type, size_t count) {
        for (uint64_t sector = 11; seals.size() < count; ++sector) seals.push_back(made_up_seal(type, sector));
        Simulator simulator(filecoin::porep::public_inputs(seals[0])[0].size());
        for (const filecoin::SealStatement& seal : seals) proofs.push_back(simulator.prove(seal));
        key = simulator.key;
        srs = Srs::from_seed(1, Batch(seals).padded_proofs());
    }

    std::string aggregated() const { return Batch(seals).aggregate(srs, key, proofs); }

    std::vector<filecoin::SealStatement> seals;
    std::vector<std::string> proofs;
    groth16::VerifyingKey key;
    Srs srs;
};

TEST_F(Seals, OfSeveralPartitionsAreAggregatedInOrderAndABadOneIsNamed) {
    make(8, 3);
    const std::string bytes = aggregated();
    EXPECT_EQ(bytes.size(), Aggregate::encoded_size(32));
    EXPECT_FALSE(Batch({seals[1], seals[0], seals[2]}).verify(srs, key, as_bytes(bytes)));

    proofs[1].replace(7 * 192, 192, proofs[1].substr(0, 192));
    EXPECT_THAT([&] { aggregated(); }, testing::ThrowsMessage<InputError>(
                                           testing::StrEq("the proof does not hold for sector 12 (partition 7)")));
    proofs[2][3 * 192 + 1] ^= 1;
    EXPECT_THAT([&] { aggregated(); }, fails_with("the proof of sector 13 is damaged: partition 3"));
    proofs[0].resize(192);
    EXPECT_THAT([&] { aggregated(); }, fails_with("sector 11 has 192 bytes, but one of StackedDrg32GiBV1_1 has 1920"));
}

TEST_F(Seals, BlameTheKeyOrTheSrsWhereItIsAtFault) {
    make(5, 4);
    std::swap(srs.h[0][2], srs.h[0][3]);
    EXPECT_THAT([&] { aggregated(); }, fails_with<KeyError>("every proof is valid, but their aggregate is not"));
    std::swap(key.gamma_g2, key.delta_g2);
    EXPECT_THAT([&] { aggregated(); }, fails_with("no sector's proof holds under this verifying key"));
}

TEST_F(Seals, ThatTheChainWouldRefuseTogetherAreRefused) {
    const auto refusal = [](const std::vector<filecoin::SealStatement>& some) { return [=] { Batch{some}; }; };
    const filecoin::SealStatement seal = made_up_seal(8, 1);
    filecoin::SealStatement foreign = made_up_seal(8, 2);
    foreign.miner_id = 7;
    EXPECT_THAT(refusal({}), fails_with("needs a sector"));
    EXPECT_THAT(refusal({seal, seal}), fails_with("sector 1 is given twice"));
    EXPECT_THAT(refusal({seal, foreign}), fails_with("sector 2 a StackedDrg32GiBV1_1 of miner 7"));
    EXPECT_THAT(refusal({seal, made_up_seal(13, 2)}), fails_with("sector 2 a StackedDrg32GiBV1_1_Feat_Synthetic"));
    while (seals.size() < 819) seals.push_back(made_up_seal(8, seals.size()));
    EXPECT_EQ(Batch(seals).aggregate_size(), 40948);
    seals.push_back(made_up_seal(8, 819));
    EXPECT_THAT(refusal(seals), fails_with("at most 819 sectors"));
    seals.erase(seals.begin() + 66, seals.end());
    for (filecoin::SealStatement& each : seals) each.type = filecoin::SealType(18);
    EXPECT_THAT(refusal(seals), fails_with("at most 65 sectors"));
}

}  // namespace
}  // namespace cuzk::test
