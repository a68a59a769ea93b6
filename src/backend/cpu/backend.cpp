#include "backend/cpu/backend.hpp"

#include <fmt/format.h>

#include <mutex>

#include "backend/cpu/generator.hpp"
#include "backend/cpu/point_ntt.hpp"
#include "backend/cpu/quotient.hpp"
#include "base/parallel.hpp"
#include "groth16/keys/key_order.hpp"

namespace cuzk::cpu {
namespace {

using groth16::Query;
using groth16::Task;
using r1cs::Circuit;
using r1cs::Witness;

/// The values of all field slots, deferred ones too.
LargeArray<Fr> all_fields(const Circuit& circuit, const Witness& witness) {
    LargeArray<Fr> fields(circuit.field_slots());
    std::ranges::copy(witness.fields, fields.data());
    parallel_pieces(circuit.instances.size(), 64, [&](size_t begin, size_t end) {
        r1cs::Frame frame;
        for (const r1cs::Instance& instance : std::span(circuit.instances).subspan(begin, end - begin)) {
            if (!circuit.template_of(instance).deferred) continue;
            frame.load(circuit, instance, witness);
            std::ranges::copy(frame.own_fields(), &fields[instance.first_field]);
        }
    });
    return fields;
}

/// An MSM in slices of a few seconds.
template <class F>
Point<F> sliced_msm(std::span<const Affine<F>> points, std::span<const Fr> scalars, const Task& task) {
    const size_t slice = thread_count() << 19;
    Point<F> total;
    for (size_t first = 0; first < points.size(); first += slice) {
        task.pause();
        const size_t count = std::min(slice, points.size() - first);
        total += msm(points.subspan(first, count), scalars.subspan(first, count));
    }
    return total;
}

/// Returns the sum of the points whose bits are set. They belong to the members from rank `first` on.
template <class F>
Point<F> sum_bits(const r1cs::Subset& members, size_t first, std::span<const Affine<F>> points,
                  const r1cs::BitVector& bits) {
    std::mutex mutex;  // Guards `total`.
    Point<F> total;
    parallel_pieces(points.size(), 1 << 15, [&](size_t begin, size_t end) {
        std::vector<const Affine<F>*> chosen;
        for (size_t slot = groth16::slot_of(members, first + begin); begin < end; ++slot) {
            if (!members.contains(slot)) continue;
            if (bits[slot]) chosen.push_back(&points[begin]);
            ++begin;
        }
        const Point<F> part = sum<F>(chosen);
        const std::scoped_lock lock(mutex);
        total += part;
    });
    return total;
}

/// Returns the values of `count` members, from rank `first` on.
std::vector<Fr> values_of(const r1cs::Subset& members, size_t first, size_t count, std::span<const Fr> fields) {
    std::vector<Fr> values;
    values.reserve(count);
    for (size_t slot = groth16::slot_of(members, first); values.size() < count; ++slot) {
        if (members.contains(slot)) values.push_back(fields[slot]);
    }
    return values;
}

/// Reads its points anew for each task, a piece at a time.
class HostKey final : public groth16::PlacedKey {
public:
    explicit HostKey(std::shared_ptr<groth16::KeyPoints> points)
        : points_(std::move(points)), circuit_(points_->circuit()) {}

    groth16::Footprint footprint() const override { return {}; }
    void warm(const Task& /*task*/) override {}

    G1 quotient(const Witness& witness, const Task& task) override {
        const LargeArray<Fr> h = quotient_scalars(circuit_, points_->form(), witness, task);
        const trace::Scope span(task.timeline, "msm.h");
        G1 total;
        groth16::read_in_order<Fp>(*points_, circuit_, Query::h, [&](size_t first, std::span<const G1Affine> points) {
            total += sliced_msm<Fp>(points, h.span().subspan(first), task);
        });
        return total;
    }

    std::vector<groth16::Sums> sums(std::span<const Witness* const> witnesses, const Task& task) override {
        invariant(task.leg == groth16::Leg{}, "the CPU sums whole passes");
        std::vector<groth16::Sums> all;
        for (const Witness* witness : witnesses) {
            const LargeArray<Fr> fields = [&] {
                const trace::Scope span(task.timeline, "expand");
                return all_fields(circuit_, *witness);
            }();
            all.push_back({weigh<Fp>(Query::l, "l", witness->bits, fields.span(), task),
                           weigh<Fp>(Query::a, "a", witness->bits, fields.span(), task),
                           weigh<Fp2>(Query::b_g2, "b", witness->bits, fields.span(), task)});
        }
        return all;
    }

private:
    /// Returns Σ value·point over the query's private variables.
    template <class F>
    Point<F> weigh(Query query, const std::string& name, const r1cs::BitVector& bits, std::span<const Fr> fields,
                   const Task& task) const {
        const r1cs::Selection& members = groth16::selection(circuit_, query);
        Point<F> total;
        const auto add_bits = [&](size_t first, std::span<const Affine<F>> points) {
            task.pause();
            const trace::Scope span(task.timeline, "bits." + name);
            total += sum_bits(members.bits, first, points, bits);
        };
        const auto add_fields = [&](size_t first, std::span<const Affine<F>> points) {
            const trace::Scope span(task.timeline, "msm." + name);
            total += sliced_msm<F>(points, values_of(members.fields, first, points.size(), fields), task);
        };
        groth16::read_by_kind<F>(*points_, circuit_, query, add_bits, add_fields);
        return total;
    }

    std::shared_ptr<groth16::KeyPoints> points_;
    const Circuit& circuit_;
};

class Backend final : public groth16::Backend {
public:
    groth16::DeviceStatus status() const override {
        return {.name = fmt::format("CPU, {} threads", thread_count()), .ordinal = std::nullopt};
    }

    /// The two vectors of a quotient, and the two buffers in which points are sorted.
    uint64_t host_bytes(const Circuit& circuit) const override {
        const size_t n = circuit.domain().size();
        return 2 * n * sizeof(Fr) + 2 * std::min(n, groth16::points_per_read) * sizeof(G2Affine);
    }

    groth16::Footprint forecast(const Circuit& /*circuit*/, groth16::Form /*form*/,
                                const groth16::Placement& /*placement*/) const override {
        return {};
    }

    std::unique_ptr<groth16::PlacedKey> place(std::shared_ptr<groth16::KeyPoints> points,
                                              const groth16::Placement& /*placement*/) override {
        return std::make_unique<HostKey>(std::move(points));
    }

    void trim(const std::function<void()>& /*pause*/) override {}  // Tasks keep nothing.

    void multiply_generator(std::span<const Fr> scalars, std::span<G1Affine> points) override {
        cpu::multiply_generator(scalars, points);
    }
    void multiply_generator(std::span<const Fr> scalars, std::span<G2Affine> points) override {
        cpu::multiply_generator(scalars, points);
    }

    void multiply(std::span<const Fr> scalars, std::span<G1Affine> points) override { cpu::multiply(scalars, points); }
    void transform(std::span<G1Affine> points, const trace::Progress& progress) override {
        cpu::transform(points, progress);
    }
};

}  // namespace

std::unique_ptr<groth16::Backend> open_backend() { return std::make_unique<Backend>(); }

}  // namespace cuzk::cpu
