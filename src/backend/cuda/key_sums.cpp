#include "backend/cuda/key_sums.hpp"

#include "backend/cuda/msm/bit_sum.hpp"
#include "backend/cuda/msm/even_groups.hpp"
#include "backend/cuda/msm/msm.hpp"
#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {
namespace {

using groth16::Sums;
using r1cs::Witness;

/// Calls `visit(part, its name in spans, its member of Sums)`.
void for_each_sum(const auto& visit) {
    visit(Part::l, "l", &Sums::l);
    visit(Part::a, "a", &Sums::a);
    visit(Part::b, "b", &Sums::b);
}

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
    for (const Part part : {Part::l, Part::a, Part::b}) {
        const r1cs::Selection& members = groth16::selection(circuit, query_of(part));
        write(table, members_offset(circuit, part, false), members.bits.words());
        write(table, members_offset(circuit, part, true), members.fields.words());
    }
    return table;
}

Summation::Summation(Work& work, const KeyView& key) : work_(work), key_(key), arena_(key.lease.scratch()), bases_{} {
    const std::byte* members = key.members.fetch(work, arena_);
    for (const Part part : {Part::l, Part::a, Part::b}) bases_[part] = bases_of(part, members);
}

std::vector<Sums> Summation::run(Witnesses witnesses) const {
    std::vector<Sums> sums(witnesses.size());
    const bool fields_first = is_mostly_fields(key_.circuit);
    if (fields_first) sum_fields(witnesses, sums);
    sum_bits(witnesses, sums);
    if (!fields_first) sum_fields(witnesses, sums);
    return sums;
}

Summation::PartBases Summation::bases_of(Part part, const std::byte* members) {
    const r1cs::Selection& selection = groth16::selection(key_.circuit, query_of(part));
    const size_t point_bytes = groth16::point_bytes(query_of(part));
    const auto on_card = [&](bool of_fields) {
        return reinterpret_cast<const gpu::SubsetWord*>(members + members_offset(key_.circuit, part, of_fields));
    };
    Bases bits{selection.bits.words().size() * r1cs::BitVector::word_bits, false, &selection.bits, on_card(false)};
    Bases fields{key_.circuit.field_slots(), true, &selection.fields, on_card(true)};

    if (const std::byte* resident = key_.lease.resident(part)) {
        bits.resident = resident;
        fields.resident = resident + bits.count() * point_bytes;
        return {bits, fields};
    }
    const std::vector<Inflow> lists = key_.parts.open(work_, arena_, part);
    bits.inflow = lists.front();
    fields.inflow = lists.back();
    auto [earlier, later] = is_mostly_fields(key_.circuit) ? std::tie(fields, bits) : std::tie(bits, fields);
    if (lists.size() == 1 && earlier.count() != 0) {
        later.inflow.reset();
        later.resident = earlier.aside = arena_.take<std::byte>(later.count() * point_bytes);
    }
    return {bits, fields};
}

void Summation::sum_bits(Witnesses witnesses, std::span<Sums> sums) const {
    // As many witnesses share a pass as leave it chunks of a good size.
    const auto fits = [&](size_t count) {
        const size_t slots = bases_[Part::l].bits.slots;
        return bit_sum_need(slots, count, /*streamed=*/true, work_.multiprocessors()).least <= arena_.left() / 2;
    };
    in_groups(witnesses, sums, fits, [&](Witnesses group, std::span<Sums> group_sums) {
        work_.begin("upload");
        Arena arena = arena_;
        std::vector<const uint32_t*> bits;
        for (const Witness* witness : group) bits.push_back(work_.upload<uint32_t>(arena, witness->bits.words()));
        for_each_sum([&]<class F>(Part part, const std::string& name, Point<F> Sums::* member) {
            work_.begin("bits." + name);
            const std::vector<Point<F>> totals = bit_sums<F>(work_, arena, bases_[part].bits, bits);
            for (size_t i = 0; i < group.size(); ++i) group_sums[i].*member += totals[i];
        });
    });
}

void Summation::sum_fields(Witnesses witnesses, std::span<Sums> sums) const {
    Arena rest = arena_;
    const std::byte* table = key_.rows_table.fetch(work_, rest);
    const auto fits = [&](size_t count) {
        return count <= tuning::most_witnesses_together && fields_want(count) <= rest.left();
    };
    in_groups(witnesses, sums, fits, [&](Witnesses group, std::span<Sums> group_sums) {
        work_.begin("expand");
        Arena arena = rest;
        const size_t slots = key_.circuit.field_slots();
        auto* fields = arena.take<gpu::Fr>(group.size() * slots);
        for (size_t i = 0; i < group.size(); ++i)
            work_.stream().copy(fields + i * slots, group[i]->fields.data(), std::span(group[i]->fields).size_bytes());
        key_.rows.expand(work_, table, fields, group.size());
        for_each_sum([&]<class F>(Part part, const std::string& name, Point<F> Sums::* member) {
            const std::vector<Point<F>> totals =
                msm<F>(work_, arena, "msm." + name, bases_[part].fields, {fields, static_cast<uint32_t>(group.size())});
            for (size_t i = 0; i < group.size(); ++i) group_sums[i].*member += totals[i];
        });
    });
}

uint64_t Summation::fields_want(size_t witnesses) const {
    uint64_t most = 0;
    for_each_sum([&]<class F>(Part part, const std::string& /*name*/, Point<F> Sums::* /*member*/) {
        const MsmProblem problem = msm_problem<F>(work_, bases_[part].fields, static_cast<uint32_t>(witnesses));
        // Witnesses that stream nearly the whole key gain more from sharing a pass than from wide windows.
        const bool is_frugal = problem.streamed && is_mostly_fields(key_.circuit);
        most = std::max(most, is_frugal ? msm_need(problem).least : msm_need(problem).wanted);
    });
    return Arena::padded(witnesses * key_.circuit.field_slots() * sizeof(Fr)) + most;
}

}  // namespace cuzk::cuda
