#include "filecoin/post/circuit.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "filecoin/post/challenges.hpp"
#include "gadgets/number.hpp"
#include "gadgets/poseidon.hpp"

namespace cuzk::filecoin::post {
namespace {

using namespace gadgets;
using namespace r1cs;

void build_slot(Builder& circuit, const TreeShape& tree, size_t challenges) {
    const Num comm_r_last = circuit.advised();
    const Num comm_c = circuit.advised();
    const Num comm_r = advised_public(circuit);
    enforce_equal(circuit, comm_r, Poseidon::merkle(2).hash(circuit, {comm_c, comm_r_last}));
    for (size_t i = 0; i < challenges; ++i) enforce_public_path(circuit, tree, circuit.advised(), comm_r_last);
}

Advice advise_slot(const TreeShape& tree, const Slot& slot, const Fr& comm_r, const SectorProof& proof) {
    Advice advice = {proof.comm_r_last, proof.comm_c, comm_r};
    check_root("the hash of comm_c and comm_r_last",
               Poseidon::merkle(2).advise(advice, {proof.comm_c, proof.comm_r_last}), "comm_r", comm_r);
    for (size_t i = 0; i < slot.challenges.size(); ++i) {
        const Opening& opening = proof.openings[slot.first_opening + i];
        const std::string what = fmt::format("challenge {}", slot.first_opening + i);
        if (opening.path.position != slot.challenges[i]) {
            throw InputError(fmt::format("{} opens node {}, but the randomness challenges node {}", what,
                                         opening.path.position, slot.challenges[i]));
        }
        advice.push_back(opening.leaf);
        check_root("the path of " + what, advise_public_path(advice, tree, opening.leaf, opening.path), "comm_r_last",
                   proof.comm_r_last);
    }
    return advice;
}

}  // namespace

void build_circuit(Builder& circuit, CircuitId id) {
    const PostShape shape(id);
    for (size_t slot = 0; slot < shape.slots; ++slot) {
        circuit.start_block();
        build_slot(circuit, SectorTree::replica(id.size).shape, shape.challenges);
    }
}

std::vector<Advice> advise(const Vanilla& vanilla) {
    const CircuitId id = vanilla.statement.circuit();
    const TreeShape tree = SectorTree::replica(id.size).shape;
    const std::vector<Slot> slots = distinct_slots(vanilla.statement);
    std::vector<Advice> blocks(slots.size());
    parallel_for(slots.size(), 1, [&](size_t i) {
        const auto& [number, comm_r] = vanilla.statement.sectors[slots[i].sector];
        try {
            blocks[i] = advise_slot(tree, slots[i], comm_r, vanilla.sectors[slots[i].sector]);
        } catch (const InputError& error) {
            throw InputError(fmt::format("sector {}: {}", number, error.what()));
        }
    });

    std::vector<Advice> partitions(1);
    partitions[0].reserve(PostShape(id).slots * blocks[0].size());
    for (size_t i = 0; i < PostShape(id).slots; ++i) {
        const Advice& block = blocks[std::min(i, blocks.size() - 1)];
        partitions[0].insert(partitions[0].end(), block.begin(), block.end());
    }
    return partitions;
}

}  // namespace cuzk::filecoin::post
