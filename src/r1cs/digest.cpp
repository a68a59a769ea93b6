#include "r1cs/digest.hpp"

#include <mutex>

#include "base/hash.hpp"
#include "base/large_array.hpp"
#include "base/parallel.hpp"

namespace cuzk::r1cs {
namespace {

constexpr size_t rows_per_chunk = size_t{1} << 20;
constexpr uint32_t first_aux_id = 1U << 31;

struct EncodedTerm {
    uint32_t id;
    Bytes32 coefficient;
};
static_assert(sizeof(EncodedTerm) == 36);

class Digester {
public:
    explicit Digester(const Circuit& circuit)
        : circuit_(circuit), ids_(circuit.slots()), in_a_(circuit.aux.size()), in_b_(circuit.aux.size()) {
        for (uint32_t i = 0; i < circuit.inputs.size(); ++i) ids_[circuit.place(circuit.inputs[i])] = i;
        uint32_t aux = 0;
        for (const Run& run : circuit.aux_order()) {
            for (Var slot = run.first; slot != run.first + run.count; slot = slot + 1, ++aux) {
                ids_[circuit.place(slot)] = first_aux_id + aux;
                if (circuit.in_a.of_kind(slot).contains(slot.index())) in_a_.set(aux);
                if (circuit.in_b.of_kind(slot).contains(slot.index())) in_b_.set(aux);
            }
        }
        for (const Template& shape : circuit.templates) {
            std::ranges::transform(shape.coefficients, std::back_inserter(coefficients_.emplace_back()), to_bytes);
        }
    }

    Bytes32 hash_rows(size_t begin, size_t end) const {
        Sha256 hash;
        std::string encoded;
        std::vector<EncodedTerm> terms;
        auto instance = std::ranges::upper_bound(circuit_.instances, begin, {}, &Instance::first_row) - 1;
        for (; instance != circuit_.instances.end() && instance->first_row < end; ++instance) {
            const Template& shape = circuit_.template_of(*instance);
            const size_t first = instance->first_row;
            for (size_t row = std::max(begin, first); row < std::min(end, first + shape.rows()); ++row) {
                for (const Side side : {Side::a, Side::b, Side::c}) {
                    encode(*instance, shape.side(static_cast<uint32_t>(row - first), side), terms);
                    encoded += as_text(little_endian(static_cast<uint32_t>(terms.size())));
                    encoded.append(reinterpret_cast<const char*>(terms.data()), terms.size() * sizeof(EncodedTerm));
                }
            }
            hash.update(as_bytes(encoded));
            encoded.clear();
        }
        return hash.finish();
    }

    void hash_densities(Sha256& hash) const {
        for (const BitVector* density : {&in_a_, &in_b_}) {
            hash.update({reinterpret_cast<const uint8_t*>(density->words().data()), divide_up(circuit_.aux.size(), 8)});
        }
    }

private:
    void encode(const Instance& instance, std::span<const Term> side, std::vector<EncodedTerm>& terms) const {
        terms.clear();
        for (const Term& term : side) {
            terms.push_back({ids_[circuit_.place(circuit_.slot(instance, term.var))],
                             coefficients_[instance.template_index][term.coefficient]});
        }
        if (!std::ranges::is_sorted(terms, {}, &EncodedTerm::id)) std::ranges::sort(terms, {}, &EncodedTerm::id);
    }

    const Circuit& circuit_;
    LargeArray<uint32_t> ids_;
    BitVector in_a_, in_b_;  // By aux number.
    std::vector<std::vector<Bytes32>> coefficients_;
};

}  // namespace

Bytes32 digest(const Circuit& circuit, const trace::Progress& progress) {
    const Digester digester(circuit);
    std::vector<Bytes32> chunks(divide_up(circuit.rows, rows_per_chunk));
    std::mutex mutex;  // Guards `done`.
    size_t done = 0;
    parallel_pieces(circuit.rows, rows_per_chunk, [&](size_t begin, size_t end) {
        chunks[begin / rows_per_chunk] = digester.hash_rows(begin, end);
        const std::scoped_lock lock(mutex);
        progress(++done, chunks.size());
    });

    Sha256 hash;
    for (const uint64_t count : {size_t{circuit.constraints()}, circuit.inputs.size(), circuit.aux.size()}) {
        hash.update(little_endian(count));
    }
    for (const Bytes32& chunk : chunks) hash.update(chunk);
    digester.hash_densities(hash);
    return hash.finish();
}

}  // namespace cuzk::r1cs
