#include "filecoin/post/sample.hpp"

#include "base/parallel.hpp"
#include "filecoin/post/challenges.hpp"
#include "gadgets/poseidon.hpp"

namespace cuzk::filecoin::post {

Vanilla sample(CircuitId id, size_t sectors, const SeededValues& values) {
    Vanilla vanilla{{PostType::usual(id), 0, values.named("randomness")(), 0, {}}, std::vector<SectorProof>(sectors)};
    for (uint64_t number = 1; number <= sectors; ++number) vanilla.statement.sectors.push_back({number, {}});

    // Challenges do not depend on comm_r, so each tree is built around its own.
    std::vector<std::vector<uint64_t>> challenges(sectors);
    for (const Slot& slot : distinct_slots(vanilla.statement)) {
        std::ranges::copy(slot.challenges, std::back_inserter(challenges[slot.sector]));
    }
    parallel_for(sectors, 1, [&](size_t i) {
        const SeededValues sector = values.named("sector", i);
        std::map<uint64_t, Fr> leaves;
        for (const uint64_t node : challenges[i]) leaves[node] = sector(node);
        ForgedTree tree = ForgedTree::sparse(SectorTree::replica(id.size).shape, leaves, sector.named("tree"));

        SectorProof& proof = vanilla.sectors[i];
        for (const uint64_t node : challenges[i]) proof.openings.push_back(tree.open(node));
        proof.comm_c = sector.named("comm_c")();
        proof.comm_r_last = tree.root();
        vanilla.statement.sectors[i].comm_r =
            gadgets::Poseidon::merkle(2).hash(std::array{proof.comm_c, proof.comm_r_last});
    });
    return vanilla;
}

}  // namespace cuzk::filecoin::post
