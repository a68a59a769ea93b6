#include "backend/cuda/key_sums.hpp"

#include "backend/cuda/msm/msm.hpp"
#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {
namespace {

using groth16::Sums;
using r1cs::Witness;

/// Calls `visit(witnesses, sums)` for groups of even size. They are as few as `fits(size)` allows, or else of one each.
void in_groups(std::span<const Witness* const> witnesses, std::span<Sums> sums, const auto& fits, const auto& visit) {
    size_t most = std::max<size_t>(witnesses.size(), 1);
    while (most > 1 && !fits(most)) --most;
    for (const auto& [first, size] : even_groups(witnesses.size(), most))
        visit(witnesses.subspan(first, size), sums.subspan(first, size));
}

}  // namespace

TableBytes Summation::members_table(const r1cs::Circuit& circuit) {
    TableBytes table(members_bytes(circuit));
    for (const Part part : summed_parts) {
        const r1cs::Selection& members = groth16::selection(circuit, query_of(part));
        write(table, members_offset(circuit, part, false), members.bits.words());
        write(table, members_offset(circuit, part, true), members.fields.words());
    }
    return table;
}

Summation::Summation(Work& work, const KeyView& key, groth16::Leg leg)
    : work_(work), key_(key), arena_(key.lease.scratch()), rows_table_(key.rows_table.fetch(work, arena_)) {
    const std::byte* members = key.members.fetch(work, arena_);
    const PerPart<std::vector<Portion>> portions = portions_of(key.feeds, leg);
    for (const Part part : summed_parts) find_bases(part, portions[part], members);
}

bool Summation::reads_once(size_t witnesses) const {
    if (witnesses == 1) return true;
    return is_mostly_fields(key_.circuit) ? fields_fit(witnesses, arena_.left()) : bits_fit(witnesses, arena_.left());
}

void Summation::run(Witnesses witnesses, std::span<Sums> sums) const {
    const bool fields_first = is_mostly_fields(key_.circuit);
    if (fields_first) sum_fields(arena_, witnesses, sums);
    const auto fits = [&](size_t count) { return bits_fit(count, arena_.left()); };
    in_groups(witnesses, sums, fits, [&](Witnesses group, std::span<Sums> group_sums) {
        if (!fields_first) return sum_bits_and_fields(group, group_sums);
        BitPass(work_, arena_, bit_bases_, group, group_sums).finish();
    });
}

void Summation::find_bases(Part part, std::span<const Portion> lists, const std::byte* members) {
    const r1cs::Selection& selection = groth16::selection(key_.circuit, query_of(part));
    const size_t point_bytes = groth16::point_bytes(query_of(part));
    const auto on_card = [&](bool of_fields) {
        return reinterpret_cast<const gpu::SubsetWord*>(members + members_offset(key_.circuit, part, of_fields));
    };
    Bases& bits = bit_bases_[part];
    Bases& fields = field_bases_[part];
    bits = {selection.bits.words().size() * r1cs::BitVector::word_bits, false, &selection.bits, on_card(false)};
    fields = {key_.circuit.field_slots(), true, &selection.fields, on_card(true)};
    bits.take_from(lists.front());
    fields.take_from(lists.back());

    if (const std::byte* resident = key_.lease.resident(part)) {
        bits.resident = resident;
        fields.resident = resident + selection.bits.size() * point_bytes;
        return;
    }
    auto [earlier, later] = is_mostly_fields(key_.circuit) ? std::tie(fields, bits) : std::tie(bits, fields);
    const auto open = [&](Bases& bases) {
        bases.inflow.emplace(work_, arena_, bases.of_fields ? lists.back() : lists.front(),
                             KeyParts::pin_limit(work_.task(), part));
    };
    if (earlier.count() != 0) open(earlier);
    if (lists.size() == 1 && earlier.count() != 0) {
        later.resident = earlier.aside = arena_.take<std::byte>(later.members->size() * point_bytes);
    } else {
        open(later);
    }
}

void Summation::sum_bits_and_fields(Witnesses witnesses, std::span<Sums> sums) const {
    Arena for_fields = arena_;
    const Arena for_bits = for_fields.split_off(for_fields.left() / tuning::parts_for_bits);
    const bool streams = bit_bases_[Part::l].is_streamed() || bit_bases_[Part::a].is_streamed();
    if (streams && bits_fit(witnesses.size(), for_bits.left()) && fields_fit(1, for_fields.left())) {
        BitPass bits(work_, for_bits, bit_bases_, witnesses, sums);
        sum_fields(for_fields, witnesses, sums, &bits);
    } else {
        BitPass(work_, arena_, bit_bases_, witnesses, sums).finish();
        sum_fields(arena_, witnesses, sums);
    }
}

void Summation::sum_fields(Arena arena, Witnesses witnesses, std::span<Sums> sums, BitPass* bits) const {
    const Meanwhile meanwhile = [&] {
        if (bits != nullptr) bits->add_piece();
    };
    const auto fits = [&](size_t count) { return fields_fit(count, arena.left()); };
    in_groups(witnesses, sums, fits, [&](Witnesses group, std::span<Sums> group_sums) {
        work_.begin("expand");
        Arena rest = arena;
        const size_t slots = key_.circuit.field_slots();
        auto* fields = rest.take<gpu::Fr>(group.size() * slots);
        for (size_t i = 0; i < group.size(); ++i)
            work_.stream().copy(fields + i * slots, group[i]->fields.data(), std::span(group[i]->fields).size_bytes());
        key_.rows.expand(work_, rows_table_, fields, group.size());

        const ScalarVectors scalars{fields, static_cast<uint32_t>(group.size())};
        for (const Part part : summed_parts) {
            // The MSM needs the points of fields that the pass over this part's bits sets aside.
            if (bits != nullptr) bits->finish_through(part);
            const std::string name = std::string("msm.") + letter_of(part);
            const Bases& bases = field_bases_[part];
            if (part == Part::b) {
                add_to_sums(group_sums, part, msm<Fp2>(work_, rest, name, bases, scalars, meanwhile));
            } else {
                add_to_sums(group_sums, part, msm<Fp>(work_, rest, name, bases, scalars, meanwhile));
            }
        }
    });
}

bool Summation::bits_fit(size_t witnesses, size_t bytes) const {
    const size_t slots = bit_bases_[Part::l].slots;
    return bit_sum_need(slots, witnesses, /*streamed=*/true, work_.multiprocessors()).least <= bytes / 2;
}

bool Summation::fields_fit(size_t witnesses, size_t bytes) const {
    return witnesses <= tuning::most_witnesses_together && fields_want(witnesses) <= bytes;
}

uint64_t Summation::fields_want(size_t witnesses) const {
    uint64_t most = 0;
    for (const Part part : summed_parts) {
        const auto problem_of = part == Part::b ? msm_problem<Fp2> : msm_problem<Fp>;
        const MsmProblem problem = problem_of(work_, field_bases_[part], static_cast<uint32_t>(witnesses));
        // Witnesses that stream nearly the whole key gain more from sharing a pass than from wide windows.
        const bool is_frugal = problem.streamed && is_mostly_fields(key_.circuit);
        most = std::max(most, is_frugal ? msm_need(problem).least : msm_need(problem).wanted);
    }
    return Arena::padded(witnesses * key_.circuit.field_slots() * sizeof(Fr)) + most;
}

}  // namespace cuzk::cuda
