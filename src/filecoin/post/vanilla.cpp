// A sector is its number, its comm_r, and a list of one item: its openings, comm_c and comm_r_last.
#include "filecoin/post/vanilla.hpp"

#include "base/parallel.hpp"
#include "filecoin/bincode.hpp"
#include "filecoin/post/challenges.hpp"
#include "filecoin/values.hpp"

namespace cuzk::filecoin::post {

Vanilla decode(const Request& request) {
    const PostType type(request.kind, request.registered_proof);
    const std::vector<std::string_view> encoded = request.proof_list();
    check_sector_count(type, encoded.size());
    Vanilla vanilla{{type, request.miner_id, checked_scalar("randomness", as_bytes(request.randomness)),
                     request.partition_index, std::vector<PostStatement::Sector>(encoded.size())},
                    std::vector<SectorProof>(encoded.size())};

    const PostShape shape(type.circuit());
    const size_t openings = request.kind == ProofKind::winning_post ? shape.slots : shape.challenges;
    const SectorTree tree = SectorTree::replica(type.circuit().size);
    const FieldPath list("vanilla_proofs");
    parallel_for(encoded.size(), 16, [&](size_t i) {
        BincodeReader reader(encoded[i]);
        const FieldPath sector = list.item(i);
        vanilla.statement.sectors[i] = {reader.integer(sector.member("sector_id")),
                                        reader.scalar(sector.member("comm_r"))};
        reader.list_of(sector.member("sectors"), 1);
        SectorProof& proof = vanilla.sectors[i];
        const FieldPath inclusions = sector.member("inclusion_proofs");
        reader.list_of(inclusions, openings);
        for (size_t j = 0; j < openings; ++j) proof.openings.push_back(reader.opening(inclusions.item(j), tree));
        proof.comm_c = reader.scalar(sector.member("comm_c"));
        proof.comm_r_last = reader.scalar(sector.member("comm_r_last"));
    });
    return vanilla;
}

Request encode(const Vanilla& vanilla) {
    const PostStatement& statement = vanilla.statement;
    Request request{.kind = statement.circuit().kind,
                    .registered_proof = statement.type.number(),
                    .miner_id = statement.miner_id,
                    .randomness = std::string(as_text(to_bytes(statement.randomness))),
                    .partition_index = statement.partition_index};
    const SectorTree tree = SectorTree::replica(statement.circuit().size);
    for (size_t i = 0; i < vanilla.sectors.size(); ++i) {
        const SectorProof& proof = vanilla.sectors[i];
        BincodeWriter writer;
        writer.integer(statement.sectors[i].number);
        writer.scalar(statement.sectors[i].comm_r);
        writer.integer(1);
        writer.integer(proof.openings.size());
        for (const Opening& opening : proof.openings) writer.opening(opening, tree);
        writer.scalar(proof.comm_c);
        writer.scalar(proof.comm_r_last);
        request.vanilla_proofs.push_back(std::move(writer).finish());
    }
    return request;
}

}  // namespace cuzk::filecoin::post
