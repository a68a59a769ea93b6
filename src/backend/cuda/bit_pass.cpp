#include "backend/cuda/bit_pass.hpp"

namespace cuzk::cuda {
namespace {

std::string span_name(Part part) { return std::string("bits.") + letter_of(part); }

}  // namespace

void add_to_sums(std::span<groth16::Sums> sums, Part part, const std::vector<G1>& totals) {
    for (size_t i = 0; i < sums.size(); ++i) (part == Part::l ? sums[i].l : sums[i].a) += totals[i];
}

void add_to_sums(std::span<groth16::Sums> sums, Part /*part*/, const std::vector<G2>& totals) {
    for (size_t i = 0; i < sums.size(); ++i) sums[i].b += totals[i];
}

BitPass::BitPass(Work& work, Arena arena, const PerPart<Bases>& bases, std::span<const r1cs::Witness* const> witnesses,
                 std::span<groth16::Sums> sums)
    : work_(work), bases_(bases), sums_(sums), arena_(arena) {
    work.begin("upload");
    for (const r1cs::Witness* witness : witnesses)
        bits_.push_back(work.upload<uint32_t>(arena_, witness->bits.words()));
    begin_part();
}

void BitPass::add_piece() {
    const auto add = [&](auto& part) {
        if (!part.is_done()) work_.interrupt(span_name(summed_parts.at(parts_done_)), [&] { part.add_piece(); });
    };
    if (reading_) std::visit(add, *reading_);
}

void BitPass::finish_through(Part part) {
    while (summed_parts.begin() + parts_done_ <= std::ranges::find(summed_parts, part)) {
        const Part current = summed_parts.at(parts_done_++);
        work_.begin(span_name(current));
        std::visit([&](auto& bit_sums) { add_to_sums(sums_, current, bit_sums.finish()); }, reading_.value());
        begin_part();
    }
}

void BitPass::begin_part() {
    reading_.reset();
    if (parts_done_ == summed_parts.size()) return;
    const Part part = summed_parts.at(parts_done_);
    if (part == Part::b) {
        reading_.emplace(std::in_place_type<BitSums<Fp2>>, work_, arena_, bases_[part], bits_);
    } else {
        reading_.emplace(std::in_place_type<BitSums<Fp>>, work_, arena_, bases_[part], bits_);
    }
}

}  // namespace cuzk::cuda
