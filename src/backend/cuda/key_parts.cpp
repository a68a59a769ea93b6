#include "backend/cuda/key_parts.hpp"

#include "backend/cuda/tuning.hpp"

namespace cuzk::cuda {
namespace {

using groth16::Region;

std::vector<PointFeed> feeds_of(const groth16::KeyPoints& points, Part part, bool kept_ready) {
    const groth16::Query query = query_of(part);
    std::vector<groth16::PointList> lists = points.lists(query);
    // A job reads H once for each partition, which repays a copy. It reads the other parts once.
    const FeedPolicy policy{.kept_ready = kept_ready, .may_copy = part == Part::h};
    if (part == Part::h) return {{lists.front(), KindOrder(Region::stored_fields), policy}};
    if (is_sorted_by_kind(points.form(), query)) {
        return {{lists.front(), KindOrder(Region::bits), policy},
                {lists.back(), KindOrder(Region::stored_fields), policy}};
    }
    return {{lists.front().after(public_point_count(points.circuit(), query)),
             KindOrder(points.circuit(), selection(points.circuit(), query)), policy}};
}

bool is_in_memory(const std::vector<PointFeed>& part) { return !part.front().list.medium->is_file(); }

ReadAhead::Extent extent_of(const Portion& portion) {
    const groth16::PointList& list = portion.feed->list;
    const auto [first, count] = portion.positions;
    return {list.medium, list.offset_of(first), list.bytes_of(first, count)};
}

}  // namespace

Arena KeyParts::Lease::scratch() const { return {scratch_->data(), scratch_->size()}; }

KeyParts::KeyParts(Card& card, const groth16::KeyPoints& points, const groth16::Placement& placement)
    : card_(card),
      circuit_(points.circuit()),
      is_urgent_(placement.urgent),
      sizes_(key_sizes(circuit_, points.form(), card.properties().multiprocessors, card.handicaps())) {
    for (const Part part : all_parts) feeds_[part] = feeds_of(points, part, placement.kept_ready);
}

KeyParts::~KeyParts() {
    for (const Part part : all_parts) card_.forget(resident_[part].lock());
}

groth16::Footprint KeyParts::footprint() const {
    const std::scoped_lock lock(mutex_);
    PerPart<bool> resident;
    for (const Part part : all_parts) resident[part] = !resident_[part].expired();
    groth16::Footprint footprint = sizes_.footprint(resident);
    if (own_.scratch_) footprint.card_bytes += own_.scratch_->size();
    for (const Part part : all_parts) {
        for (const PointFeed& feed : feeds_[part]) footprint.pinned_bytes += feed.bytes->pinned_file_bytes();
    }
    footprint.is_in_memory = std::ranges::all_of(all_parts, [&](Part part) { return is_in_memory(feeds_[part]); });
    footprint.copied_bytes = Feed::all_copied_bytes();
    if (ahead_) footprint.ready_leg = {ahead_from_, ahead_from_ + ahead_->sections_ready()};
    return footprint;
}

KeyParts::Lease KeyParts::lease(const groth16::Task& task) {
    Lease lease;
    for (const Part part : all_parts) {
        lease.parts_[part] = resident_[part].lock();
        if (lease.parts_[part]) continue;
        for (const PointFeed& feed : feeds_[part]) feed.bytes->require_no_stall();
    }
    if (is_urgent_) {
        lease_for_urgent_task(lease);
        return lease;
    }
    lease_from_cache(lease, task);
    const bool pins_h = !lease.parts_[Part::h] && pin_limit(task, Part::h) != 0;
    Feed::make_room(task.pin_limit, pins_h ? feeds_[Part::h].front().bytes.get() : nullptr, task.pause);
    return lease;
}

void KeyParts::lease_for_urgent_task(Lease& lease) {
    lease.scratch_ = own_.scratch_;
    if (lease.scratch_) return;
    const UrgentPlan plan = plan_urgent(sizes_, card_.capacity(), card_.room() + card_.droppable());
    lease.scratch_ = std::make_shared<CardMemory>(card_.allocate(plan.scratch));
    try {
        allocate(lease, plan.resident);
    } catch (const OutOfCardMemory&) {
        return;  // The task that this one has paused holds the rest of the card, so the other parts are streamed.
    }
}

void KeyParts::lease_from_cache(Lease& lease, const groth16::Task& task) {
    const trace::Scope span(task.timeline, "allocate");
    PerPart<bool> held;
    for (const Part part : all_parts) held[part] = lease.parts_[part] != nullptr;
    const PerPart<bool> resident =
        plan_parts(sizes_, {card_.room() + sizes_.bytes_of(held), card_.droppable()}, held, task.reuse);
    for (const Part part : all_parts) {
        if (!held[part]) continue;
        resident[part] ? card_.keep(lease.parts_[part]) : card_.forget(std::exchange(lease.parts_[part], {}));
    }
    allocate(lease, resident);
    const bool has_more_jobs = task.reuse == groth16::Reuse::everything;
    card_.make_room(has_more_jobs ? sizes_.scratch.wanted + tuning::urgent_reserve : sizes_.scratch.least);
    lease.scratch_ = card_.borrow_scratch(sizes_.scratch);
}

void KeyParts::allocate(Lease& lease, const PerPart<bool>& resident) {
    for (const Part part : all_parts) {
        if (!resident[part] || lease.parts_[part] || sizes_.bytes[part] == 0) continue;
        lease.parts_[part] = std::make_shared<CardMemory>(card_.allocate(sizes_.bytes[part]));
        lease.is_unfilled_[part] = true;
    }
}

void KeyParts::fill(Work& work, Lease& lease) {
    for (const Part part : all_parts) {
        if (!std::exchange(lease.is_unfilled_[part], false)) continue;
        work.begin("key.fill", std::string(name(query_of(part))));
        read(work, lease.scratch(), part, lease.parts_[part]->data(), 0);
        if (!is_urgent_) card_.keep(lease.parts_[part]);
        const std::scoped_lock lock(mutex_);
        resident_[part] = lease.parts_[part];
    }
    const std::scoped_lock lock(mutex_);
    if (is_urgent_) own_ = lease;
}

void KeyParts::warm(Work& work, const Lease& lease) const {
    const groth16::Footprint now = footprint();
    for (const Part part : all_parts) {
        const uint64_t limit = pin_limit(work.task(), part);
        const bool would_stay =
            is_in_memory(feeds_[part]) || now.streamed_h + (part == Part::h ? 0 : now.streamed_rest) <= limit;
        if (lease.parts_[part] || !would_stay) continue;
        work.begin("key.pin", std::string(name(query_of(part))));
        read(work, lease.scratch(), part, nullptr, limit);
    }
}

void KeyParts::read_ahead(const groth16::Task& task, const Lease& lease) {
    const bool h_needs_disk =
        !lease.parts_[Part::h] && feeds_[Part::h].front().bytes->pinned_file_bytes() < sizes_.bytes[Part::h];
    if (!task.read_ahead_from || h_needs_disk || (ahead_ && ahead_from_ == *task.read_ahead_from)) return;
    std::vector<ReadAhead::Section> sections;
    for (unsigned section = *task.read_ahead_from; section < groth16::Leg::sections_in_pass; ++section) {
        const PerPart<std::vector<Portion>> portions = portions_of(feeds_, {section, section + 1});
        ReadAhead::Section& extents = sections.emplace_back();
        for (const Part part : summed_parts) {
            if (!lease.parts_[part]) std::ranges::transform(portions[part], std::back_inserter(extents), extent_of);
        }
    }
    const std::scoped_lock lock(mutex_);
    ahead_.emplace(std::move(sections), ReadAhead::Limits{task.cache_bytes, task.shortest_read});
    ahead_from_ = *task.read_ahead_from;
}

void KeyParts::stop_reading_ahead() {
    const std::scoped_lock lock(mutex_);
    ahead_.reset();
}

void KeyParts::read(Work& work, Arena arena, Part part, std::byte* memory, uint64_t pin_limit) const {
    const groth16::Query query = query_of(part);
    const size_t bits = part == Part::h ? 0 : selection(circuit_, query).bits.size();
    std::byte* const fields = memory != nullptr ? memory + bits * point_bytes(query) : nullptr;
    for (const PointFeed& feed : feeds_[part]) {
        const Inflow inflow(work, arena, {&feed}, pin_limit);
        (part == Part::b ? read_whole<Fp2> : read_whole<Fp>)(work, arena, inflow, memory, fields);
    }
}

/// H may take all of the limit. The other parts gain less from pinning, so they leave half of it to the page cache.
uint64_t KeyParts::pin_limit(const groth16::Task& task, Part part) {
    if (part == Part::h) return task.reuse >= groth16::Reuse::h ? task.pin_limit : 0;
    return task.reuse == groth16::Reuse::everything ? task.pin_limit / 2 : 0;
}

}  // namespace cuzk::cuda
