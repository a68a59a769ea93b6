#include "backend/cuda/key.hpp"

#include "backend/cuda/key_sums.hpp"
#include "backend/cuda/msm/msm.hpp"
#include "backend/cuda/quotient/quotient.hpp"

namespace cuzk::cuda {
namespace {

using r1cs::Witness;

void pin_for_uploads(Work& work, const Witness& witness) {
    work.pin_for_uploads(std::as_bytes(witness.bits.words()));
    work.pin_for_uploads(std::as_bytes(std::span(witness.fields)));
}

}  // namespace

CardKey::CardKey(Card& card, std::shared_ptr<groth16::KeyPoints> points, const groth16::Placement& placement)
    : card_(card),
      points_(std::move(points)),
      rows_(points_->circuit()),
      ntt_(Quotient::ntt_for(points_->circuit().domain(), points_->form())),
      rows_table_(rows_.table()),
      twiddles_(ntt_.table()),
      members_(Summation::members_table(points_->circuit())),
      parts_(card, *points_, placement) {}

uint64_t CardKey::host_bytes(const r1cs::Circuit& circuit) {
    return CircuitTable(circuit).table_bytes() +
           Quotient::ntt_for(circuit.domain(), groth16::Form::plain).table_bytes() + members_bytes(circuit) +
           3 * KindOrder::most_bytes(circuit);
}

void CardKey::warm(const groth16::Task& task) {
    run(task, [&](Work& work, const KeyParts::Lease& lease) {
        for (const Table* table : {&rows_table_, &twiddles_, &members_}) {
            Arena arena = lease.scratch();
            table->fetch(work, arena);  // The first fetch pins it.
        }
        parts_.warm(work, lease);
    });
}

G1 CardKey::quotient(const Witness& witness, const groth16::Task& task) {
    G1 total;
    run(task, [&](Work& work, const KeyParts::Lease& lease) {
        parts_.read_ahead(task, lease);
        const size_t n = ntt_.domain().size();
        Arena arena = lease.scratch();
        auto* scalars = arena.take<gpu::Fr>(n);
        const Fr scale = quotient_scalars(work, arena, witness, scalars);

        Bases h{.slots = n - 1, .resident = lease.resident(Part::h)};
        const Portion whole{&parts_.feeds()[Part::h].front()};
        h.take_from(whole);
        if (h.resident == nullptr) h.inflow.emplace(work, arena, whole, KeyParts::pin_limit(task, Part::h));
        total = scale.inverse() * msm<Fp>(work, arena, "msm.h", h, {scalars}).front();
    });
    return total;
}

std::vector<groth16::Sums> CardKey::sums(std::span<const Witness* const> witnesses, const groth16::Task& task) {
    parts_.stop_reading_ahead();
    std::vector<groth16::Sums> sums(witnesses.size());
    run(task, [&](Work& work, const KeyParts::Lease& lease) {
        work.begin("upload");
        for (const Witness* witness : witnesses) {
            pin_for_uploads(work, *witness);
            work.pause();
        }
        const Summation::KeyView key{points_->circuit(), rows_, rows_table_, members_, parts_.feeds(), lease};
        const Summation whole(work, key, task.leg);
        if (task.cache_bytes == 0 || whole.reads_once(witnesses.size())) return whole.run(witnesses, sums);
        // Each leg then comes from the disk for the first witnesses, and from the page cache for the others.
        for (const groth16::Leg leg : split(parts_.feeds(), task.leg, task.cache_bytes))
            Summation(work, key, leg).run(witnesses, sums);
    });
    return sums;
}

void CardKey::run(const groth16::Task& task, const std::function<void(Work&, const KeyParts::Lease&)>& body) {
    KeyParts::Lease lease = parts_.lease(task);  // Outlives the work, which may still be running when a pause throws.
    Work work(card_, task);
    parts_.fill(work, lease);
    body(work, lease);
    work.finish();
}

Fr CardKey::quotient_scalars(Work& work, Arena arena, const Witness& witness, gpu::Fr* scalars) const {
    work.begin("upload");
    pin_for_uploads(work, witness);
    const Quotient::Tables tables{rows_, rows_table_.fetch(work, arena), ntt_, twiddles_.fetch(work, arena)};
    Quotient quotient(work, arena, tables, witness, scalars);
    switch (points_->form()) {
        case groth16::Form::plain: return quotient.coefficients().scale;
        case groth16::Form::prepared: return quotient.values(false).scale;
        case groth16::Form::shifted: break;
    }
    return quotient.values(true).scale;
}

}  // namespace cuzk::cuda
