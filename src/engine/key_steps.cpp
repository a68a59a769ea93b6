// The life of a key: compile its circuit, open it, warm it on each device if it is preloaded, and at last drop it.
#include <fmt/format.h>

#include "engine/key_policy.hpp"
#include "engine/step.hpp"

namespace cuzk::engine {
namespace {

using KeyPhase = StoredKey::Phase;

const char* adjective(const OpenKey& key) { return key.form() == groth16::Form::plain ? "" : "prepared "; }

std::string describe(const groth16::Footprint& key) {
    return fmt::format("{} on the card, {} streamed, {} pinned on the host", format_size(key.card_bytes),
                       format_size(key.streamed_h + key.streamed_rest), format_size(key.pinned_bytes));
}

class KeyStep : public Step {
protected:
    KeyStep(State& state, StoredKey& key) : Step(state), key_(key.shared_from_this()) {}

    StoredKey& key() const { return *key_; }
    void disengage() override { key_.reset(); }

    /// Charges this step's time to the jobs that wait for the key.
    void charge_waiting_jobs(const std::string& stage) {
        for (const JobPointer& job : state().jobs.queue()) {
            if (!job->needs(key().id)) continue;
            const Time since = std::max(began(), job->checked_at);
            job->timings.key_load += state().now() - since;
            job->spans.push_back({stage, key().id.name(), {}, since, state().now(), trace::Rank::loading});
        }
    }

private:
    KeyLease key_;
};

class Compile final : public KeyStep {
public:
    Compile(State& state, StoredKey& key) : KeyStep(state, key) {}

    void finish(const std::optional<Failure>& failure) override {
        charge_waiting_jobs("key.compile");
        if (key().is_leaving()) return;
        if (failure) return state().fail_circuit(key().id, failure->cause, failure->message);
        key().circuit = std::move(circuit_);
        key().enter(KeyPhase::compiled);
    }

private:
    void run(const Pause& /*pause*/) override { circuit_ = state().prover.compile(key().id); }

    std::shared_ptr<const Circuit> circuit_;
};

/// Opens the key's files, which takes a moment, or makes a test key on the first device, which takes a while.
class Open final : public KeyStep {
public:
    Open(State& state, StoredKey& key)
        : KeyStep(state, key), circuit_(key.circuit), opening_{.kept_ready = state.is_kept_ready(key.id)} {
        for (size_t device = 0; device < state.devices.size(); ++device) {
            if (state.can_prove(device, key.id)) opening_.devices.push_back(device);
        }
        key.enter(KeyPhase::opening);
        key.memory = state.budget.take(Account::keys, circuit_->sizes().to_open());
        state.jobs.loads_awaited[key.id] = began();
    }

    bool carry_on() override {
        reported_ = latest_;
        state().outbox.post(state().outbox.observer().key_progress, key().id, reported_.first, reported_.second);
        return !key().is_leaving();
    }

    void finish(const std::optional<Failure>& failure) override {
        end();
        if (!failure) return install();
        give_up();
        if (failure->card_is_lost) return state().retire(opening_.devices.front(), failure->message);
        if (key().is_leaving()) return;
        if (failure->cause == Cause::card_fault && !std::exchange(key().opening_has_failed, true)) return;
        if (failure->cause != Cause::card_memory && failure->cause != Cause::host_memory)
            return state().fail_circuit(key().id, failure->cause, failure->message);
        key().next_opening = state().now() + retry_interval;
        wait_to_open(state(), key(), failure->cause, failure->message);
    }

    std::optional<DeviceUse> device_use() const override {
        if (!state().settings.keys.test_key_seed) return std::nullopt;
        return DeviceUse{opening_.devices.front(), "making a test key"};
    }

    /// A test key is set up on the host, for minutes at mainnet's sizes, before its first point is made.
    bool may_be_silent() const override { return reported_.second == 0; }

private:
    void run(const Pause& pause) override {
        opened_ = circuit_->open(opening_, [&](uint64_t done, uint64_t total) {
            latest_ = {done, total};
            pause();
        });
    }

    void disengage() override {
        end();
        state().strand(give_up().bytes());
        KeyStep::disengage();
    }

    void end() {
        charge_waiting_jobs("key.load");
        state().jobs.loads_awaited.erase(key().id);
    }

    /// Returns the reservation, and lets the key be opened again.
    Reservation give_up() {
        if (!key().is_leaving()) key().enter(KeyPhase::compiled);
        return std::exchange(key().memory, {});
    }

    void install() {
        const char* form = adjective(*opened_.keys.front());
        key().memory.resize(circuit_->sizes().held);
        for (size_t i = 0; i < opened_.keys.size(); ++i)
            key().copies[opening_.devices[i]].key = std::move(opened_.keys[i]);
        if (key().is_leaving()) return;
        key().enter(KeyPhase::open);
        key().last_used = state().now();
        if (StandingOrder* order = state().standing_order(key().id)) order->suspended = false;
        ++state().key_loads;
        if (!opened_.warning.empty()) state().outbox.log(LogLevel::warning, opened_.warning);
        state().outbox.log(LogLevel::info,
                           fmt::format("opened the {}key of {} in {:.1f} s", form, key().id.name(), elapsed().count()));
    }

    std::shared_ptr<const Circuit> circuit_;  // Shared, so that it outlasts a thread that is stuck on a hung card.
    Circuit::Opening opening_;
    // Points done, and in all: as the opening thread last saw them, and as of its last pause.
    std::pair<uint64_t, uint64_t> latest_, reported_;
    Circuit::Opened opened_;
};

/// Brings a preloaded key as close to a device as it gets. It runs on the device's thread, as a task does.
class Warm final : public KeyStep {
public:
    Warm(State& state, StoredKey& key, size_t device)
        : KeyStep(state, key),
          device_(device),
          open_key_(*key.copies[device].key),
          pin_limit_(state.budget.cache_room()) {}

    bool carry_on() override {
        return key().is_open() && (is_urgent(key().id.kind) || !state().has_ordinary_job(/*but_for=*/key().id));
    }

    void finish(const std::optional<Failure>& failure) override {
        Device& device = state().devices[device_];
        StoredKey::Copy& copy = key().copies[device_];
        if (!is_urgent(key().id.kind)) device.trim_at = state().now() + state().settings.trim_idle;
        key().last_used = state().now();
        if (!failure) {
            copy.is_warm = true;
            state().key_faults.erase(key().id);
            return state().outbox.log(LogLevel::info, fmt::format("loaded the {}key of {} for {} in {:.1f} s: {}",
                                                                  adjective(open_key_), key().id.name(), device.name(),
                                                                  elapsed().count(), describe(open_key_.footprint())));
        }
        if (failure->abandoned) return;
        if (failure->card_is_lost) return state().retire(device_, failure->message);
        if (failure->is_damaged_key()) return note_key_fault(state(), key(), failure->message);
        copy.warming_error = failure->message;
    }

    std::optional<DeviceUse> device_use() const override { return DeviceUse{device_, "loading a key"}; }
    bool yields_to_urgent_work() const override { return !is_urgent(key().id.kind); }

private:
    void run(const Pause& pause) override {
        trace::Timeline unread;
        open_key_.warm({unread, pause, groth16::Reuse::everything, pin_limit_});
    }

    size_t device_;
    OpenKey& open_key_;  // A copy on a hung card is never freed, so this outlives the lease.
    uint64_t pin_limit_;
};

/// Frees one device's copy of a closed key. Each copy has a step of its own, so that a hung card strands no other's.
class FreeCopy final : public KeyStep {
public:
    FreeCopy(State& state, StoredKey& key, size_t device)
        : KeyStep(state, key), device_(device), copy_(std::move(key.copies[device].key)) {}

    void finish(const std::optional<Failure>& /*failure*/) override {}

    std::optional<DeviceUse> device_use() const override { return DeviceUse{device_, "freeing a key"}; }

private:
    void run(const Pause& /*pause*/) override { copy_.reset(); }
    void disengage() override {
        state().strand(std::exchange(key().memory, {}).bytes());
        KeyStep::disengage();
    }

    size_t device_;
    std::shared_ptr<OpenKey> copy_;
};

/// Frees the circuit of a key whose copies are gone, and forgets the key. A copy on a hung card stays for good, and so
/// does the host memory that it shares.
class Drop final : public KeyStep {
public:
    Drop(State& state, StoredKey& key) : KeyStep(state, key), circuit_(std::move(key.circuit)) {}

    void finish(const std::optional<Failure>& /*failure*/) override {
        for (StoredKey::Copy& copy : key().copies) {
            if (!copy.key) continue;
            state().stranded_copies.push_back(std::move(copy.key));
            state().strand(std::exchange(key().memory, {}).bytes());
        }
        state().keys.erase(key());
    }

private:
    void run(const Pause& /*pause*/) override { circuit_.reset(); }

    std::shared_ptr<const Circuit> circuit_;
};

/// Looks for the file of a standing order's key, which may be on a slow disk, and asks for the key if it is there.
class Retry final : public Step {
public:
    Retry(State& state, filecoin::CircuitId circuit, StandingOrder& order)
        : Step(state), circuit_(circuit), worth_trying_(!order.needs_file) {
        order.next_try = began() + standing_order_interval;
    }

    void finish(const std::optional<Failure>& /*failure*/) override {
        const StandingOrder* order = state().standing_order(circuit_);
        if (worth_trying_ && order != nullptr && !order->suspended)
            state().preloads.push_back({circuit_, {}, state().now(), true});
    }

private:
    void run(const Pause& /*pause*/) override {
        worth_trying_ = worth_trying_ || state().prover.has_key_file(circuit_);
    }

    filecoin::CircuitId circuit_;
    bool worth_trying_;
};

std::unique_ptr<Step> next_retry(State& state, filecoin::ProofKind kind) {
    for (auto& [circuit, order] : state.standing_orders) {
        if (circuit.kind != kind || order.suspended || state.now() < order.next_try) continue;
        if (!is_warm(state, state.keys.find(circuit)) && !state.obstacle(circuit))
            return std::make_unique<Retry>(state, circuit, order);
    }
    return nullptr;
}

}  // namespace

std::unique_ptr<Step> next_key_step(State& state, filecoin::ProofKind kind) {
    for (const filecoin::CircuitId circuit : state.wanted_circuits()) {
        if (circuit.kind != kind) continue;
        StoredKey& key = state.keys.find_or_add(circuit);
        if (key.phase() == KeyPhase::compiling) return std::make_unique<Compile>(state, key);
        if (key.phase() != KeyPhase::compiled || state.now() < key.next_opening) continue;
        if (state.budget.fits(Account::keys, key.circuit->sizes().to_open())) return std::make_unique<Open>(state, key);
    }
    return next_retry(state, kind);
}

std::unique_ptr<Step> next_warming(State& state, size_t device, bool urgent) {
    for (const Preload& preload : state.preloads) {
        StoredKey* key = state.keys.find(preload.circuit);
        if (key != nullptr && is_urgent(key->id.kind) == urgent && needs_warming(state, *key, device))
            return std::make_unique<Warm>(state, *key, device);
    }
    return nullptr;
}

std::unique_ptr<Step> next_drop(State& state) {
    for (StoredKey* key : state.keys.all()) {
        if (!key->is_leaving() || key->is_leased()) continue;
        if (key->phase() == KeyPhase::closing) key->enter(KeyPhase::dropping);
        for (size_t device = 0; device < key->copies.size(); ++device) {
            if (key->copies[device].key && !state.devices[device].hung)
                return std::make_unique<FreeCopy>(state, *key, device);
        }
        return std::make_unique<Drop>(state, *key);
    }
    return nullptr;
}

}  // namespace cuzk::engine
