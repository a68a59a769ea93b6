#include "filecoin/circuit_id.hpp"

#include <fmt/format.h>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "filecoin/shapes.hpp"

namespace cuzk::filecoin {
namespace {

struct SizeFacts {
    std::string_view suffix, name;
    unsigned height;
};

const SizeFacts& facts(SectorSize size) {
    static constexpr std::array<SizeFacts, all_sizes.size()> table = {
        {{"2k", "2KiB", 6}, {"8m", "8MiB", 18}, {"512m", "512MiB", 24}, {"32g", "32GiB", 30}, {"64g", "64GiB", 31}}};
    return table.at(static_cast<size_t>(size));
}

}  // namespace

std::string_view name(ProofKind kind) {
    constexpr std::array names = {"porep", "snap", "wpost", "winning"};
    return names.at(static_cast<size_t>(kind));
}

std::string_view name(SectorSize size) { return facts(size).name; }

unsigned tree_height(SectorSize size) { return facts(size).height; }

CircuitId CircuitId::parse(std::string_view name) {
    const auto is_spelt = [&](std::string_view spelling) {
        return std::ranges::equal(name, spelling,
                                  [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
    };
    for (const CircuitId id : all()) {
        if (is_spelt(id.name()) || is_spelt(fmt::format("{}-{}", filecoin::name(id.kind), filecoin::name(id.size))))
            return id;
    }
    throw InputError(fmt::format(
        "{} is not a circuit ID: that is porep, snap, wpost or winning, a dash, and 2k, 8m, 512m, 32g or 64g",
        quote(name)));
}

std::vector<CircuitId> CircuitId::all() {
    std::vector<CircuitId> ids;
    for (const ProofKind kind : all_kinds) {
        for (const SectorSize size : all_sizes) ids.push_back({kind, size});
    }
    return ids;
}

std::string CircuitId::name() const { return fmt::format("{}-{}", filecoin::name(kind), facts(size).suffix); }

size_t CircuitId::partitions() const {
    if (kind == ProofKind::porep) return SealShape(size).partitions;
    return kind == ProofKind::snap ? UpdateShape(size).partitions() : 1;
}

}  // namespace cuzk::filecoin
