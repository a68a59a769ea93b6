#include "engine/scheduler/fake_prover.hpp"

#include <gtest/gtest.h>

#include <thread>
#include <utility>

#include "base/error.hpp"

namespace cuzk::test {
namespace {

using engine::is_urgent;
using filecoin::CircuitId;

struct Shape {
    uint64_t request, checking, input, witness, key;
};

const Shape& shape(filecoin::ProofKind kind) {
    static constexpr std::array<Shape, 4> shapes = {{{51 * mib, 408 * mib, 20 * mib, 20 * mib, 40 * gib},
                                                     {9 * mib, 72 * mib, 9 * mib, 40 * mib, 30 * gib},
                                                     {80 * mib, 256 * mib, 64 * mib, 210 * mib, 50 * gib},
                                                     {mib / 4, 2 * mib, mib / 4, 2 * mib, 200 * mib}}};
    return shapes.at(static_cast<size_t>(kind));
}

std::string partition_proof(const std::string& text, size_t index) { return text + "/" + std::to_string(index) + ";"; }

std::shared_ptr<const groth16::VerifyingKey> verifying_key_of(size_t edition) {
    auto key = std::make_shared<groth16::VerifyingKey>();
    key->inputs.resize(edition);
    return key;
}

/// A request whose text begins so is a non-interactive seal.
bool is_long(const std::string& text) { return text.starts_with("long"); }
size_t partitions_of(CircuitId circuit, const std::string& text) { return is_long(text) ? 126 : circuit.partitions(); }

struct FakeInput final : engine::Input {
    std::string text;
};

}  // namespace

engine::Submission submission(CircuitId circuit, const std::string& text) {
    return {.request_id = text,
            .request = {
                .kind = circuit.kind, .registered_proof = static_cast<uint64_t>(circuit.size), .vanilla_proof = text}};
}

std::string proof_of(CircuitId circuit, const std::string& text) {
    std::string proof;
    for (size_t index = 0; index < partitions_of(circuit, text); ++index) proof += partition_proof(text, index);
    return is_long(text) ? "aggregate of " + proof : proof;
}

struct FakeProver::FakeDraft final : engine::Draft {
    std::string text;
    size_t index = 0;
    std::shared_ptr<void> memory;
    std::shared_ptr<const groth16::VerifyingKey> quotient_under;  // The copies of one opening share it, and no others.
    const engine::OpenKey* sums_by = nullptr;
    std::shared_ptr<const groth16::VerifyingKey> sums_under;
    unsigned sections_summed = 0;
};

class FakeProver::FakeKey final : public engine::OpenKey {
public:
    FakeKey(FakeProver& prover, CircuitId id, size_t device, std::shared_ptr<const groth16::VerifyingKey> verifying_key,
            std::shared_ptr<void> on_host)
        : prover_(prover),
          id_(id),
          device_(device),
          corrupt_(prover.cards_[device].corrupt_loads-- > 0),
          verifying_key_(std::move(verifying_key)),
          on_host_(std::move(on_host)) {}

    FakeKey(const FakeKey&) = delete;
    FakeKey& operator=(const FakeKey&) = delete;
    ~FakeKey() override { prover_.on_brief_call({Work::free, id_, device_}); }

    groth16::Footprint footprint() const override {
        const std::scoped_lock lock(prover_.mutex_);
        const uint64_t bytes = shape(id_.kind).key;
        if (on_card_) return {.card_bytes = bytes};
        if (prover_.cards_[device_].total == 0) return {};
        return {.streamed_h = bytes / 4,
                .streamed_rest = bytes - bytes / 4,
                .ready_leg = ready_leg_,
                .is_in_memory = prover_.holds_keys_in_memory};
    }
    std::shared_ptr<const groth16::VerifyingKey> verifying_key() const override { return verifying_key_; }

    void warm(const groth16::Task& task) override { run({Work::warm, id_, device_}, prover_.warming_seconds, task); }

    void quotient(engine::Draft& draft, const groth16::Task& task) override {
        auto& own = dynamic_cast<FakeDraft&>(draft);
        run({Work::quotient, id_, device_, {own.text}}, 1.0, task);
        own.quotient_under = verifying_key_;
        if (!task.read_ahead_from) return;
        const std::scoped_lock lock(prover_.mutex_);
        const unsigned from = *task.read_ahead_from;
        ready_leg_ = {from, std::min(from + prover_.sections_read_ahead, groth16::Leg::sections_in_pass)};
    }

    void sums(std::span<engine::Draft* const> drafts, const groth16::Task& task) override {
        Event event{Work::sums, id_, device_};
        for (engine::Draft* draft : drafts) event.texts.push_back(dynamic_cast<FakeDraft&>(*draft).text);
        const double pass = 0.2 * static_cast<double>(drafts.size()) + (footprint().is_resident() ? 0 : 0.6);
        std::unique_lock lock(prover_.mutex_);
        ready_leg_ = {0, 0};
        lock.unlock();
        run(event, pass * (task.leg.end - task.leg.begin) / groth16::Leg::sections_in_pass, task);
        for (engine::Draft* draft : drafts) {
            auto& own = dynamic_cast<FakeDraft&>(*draft);
            EXPECT_TRUE(task.leg.begin == 0 ||
                        (own.sections_summed == task.leg.begin && own.sums_under == verifying_key_))
                << "a leg does not continue the draft's sums";
            own.sums_by = this;
            own.sums_under = verifying_key_;
            own.sections_summed = task.leg.end;
        }
    }

    std::optional<std::string> conclude(const engine::Input& input, size_t partition, const engine::Draft& draft,
                                        trace::Timeline& /*timeline*/) const override {
        const auto& own = dynamic_cast<const FakeDraft&>(draft);
        prover_.begin({Work::verify, id_, device_, {own.text}}, 0.02);
        EXPECT_TRUE(own.quotient_under == verifying_key_ && own.sums_by == this);
        EXPECT_EQ(own.sections_summed, groth16::Leg::sections_in_pass);
        EXPECT_TRUE(own.text == dynamic_cast<const FakeInput&>(input).text && own.index == partition);
        return corrupt_ ? std::nullopt : std::optional(partition_proof(own.text, own.index));
    }

private:
    void run(Event event, double seconds, const groth16::Task& task) {
        event.reuse = task.reuse;
        event.pin_limit = task.pin_limit;
        event.leg = task.leg;
        event.cache_bytes = task.cache_bytes;
        std::unique_lock lock(prover_.mutex_);
        Card& card = prover_.cards_[device_];
        if (card.total != 0) take_room(card);
        const auto running = prover_.hold(card.tasks.at(is_urgent(id_.kind)), 1);
        EXPECT_EQ(card.tasks.at(is_urgent(id_.kind)), 1) << "two tasks share working memory";
        lock.unlock();
        prover_.begin(event, seconds);
        prover_.run_slices(event, [&](uint64_t, uint64_t) { task.pause(); });
    }

    void take_room(Card& card) {
        const uint64_t working = is_urgent(id_.kind) ? 0 : working_bytes;
        if (card.free() < working) on_card_.reset();
        if (!on_card_ && card.free() >= shape(id_.kind).key + working)
            on_card_ = prover_.hold(card.held, shape(id_.kind).key);
        if (card.free() < working || (is_urgent(id_.kind) && !on_card_)) throw OutOfCardMemory("no room to work");
    }

    FakeProver& prover_;
    CircuitId id_;
    size_t device_;
    bool corrupt_;
    std::shared_ptr<const groth16::VerifyingKey> verifying_key_;
    std::shared_ptr<void> on_card_, on_host_;
    groth16::Leg ready_leg_{0, 0};
};

class FakeProver::FakeCircuit final : public engine::Circuit {
public:
    FakeCircuit(FakeProver& prover, CircuitId id) : prover_(prover), id_(id), shape_(shape(id.kind)) {}

    Sizes sizes() const override {
        return {.held = mib + in_memory(), .witness = shape_.witness, .opening = in_memory() / 64};
    }

    std::unique_ptr<engine::Draft> solve(const engine::Input& input, size_t partition) const override {
        auto draft = std::make_unique<FakeDraft>();
        draft->text = dynamic_cast<const FakeInput&>(input).text;
        draft->index = partition;
        draft->memory = prover_.hold(prover_.host_bytes_, shape_.witness);
        prover_.begin({Work::solve, id_, 0, {draft->text}}, 0.2);
        return draft;
    }

    Opened open(const Opening& opening, const trace::Progress& progress) const override {
        const Event event{Work::load, id_, opening.devices.front()};
        prover_.begin(event, 20);
        prover_.run_slices(event, progress);
        const std::scoped_lock lock(prover_.mutex_);
        const auto verifying_key = verifying_key_of(prover_.key_edition);
        const std::shared_ptr<void> on_host = prover_.hold(prover_.host_bytes_, in_memory());
        Opened opened;
        for (const size_t device : opening.devices)
            opened.keys.push_back(std::make_unique<FakeKey>(prover_, id_, device, verifying_key, on_host));
        return opened;
    }

private:
    uint64_t in_memory() const { return prover_.holds_keys_in_memory ? shape_.key : 0; }

    FakeProver& prover_;
    CircuitId id_;
    const Shape& shape_;
};

FakeProver::FakeProver(const std::vector<uint64_t>& cards) {
    for (const uint64_t total : cards) cards_.push_back({.total = total});
}

void FakeProver::occupy(size_t device, uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    cards_[device].foreign = bytes;
}

void FakeProver::corrupt(size_t device, int loads) {
    const std::scoped_lock lock(mutex_);
    cards_[device].corrupt_loads = loads;
}

std::vector<FakeProver::Event> FakeProver::events(Work work) const {
    const std::scoped_lock lock(mutex_);
    std::vector<Event> chosen;
    std::ranges::copy_if(events_, std::back_inserter(chosen), [&](const Event& event) { return event.work == work; });
    return chosen;
}

uint64_t FakeProver::host_bytes() const {
    const std::scoped_lock lock(mutex_);
    return host_bytes_;
}

trace::Clock::duration FakeProver::take_cost() {
    const std::scoped_lock lock(mutex_);
    return std::chrono::round<std::chrono::milliseconds>(std::exchange(cost_, {}));
}

groth16::DeviceStatus FakeProver::status(size_t device) const {
    on_brief_call({.work = Work::status, .device = device});
    const std::scoped_lock lock(mutex_);
    const Card& card = cards_[device];
    if (card.total == 0) return {.name = "CPU", .ordinal = std::nullopt};
    return {"fake", static_cast<int>(device), card.total, card.free(), card.held};
}

void FakeProver::trim(size_t device, const std::function<void()>& pause) {
    begin({.work = Work::trim, .device = device}, 0.01);
    pause();
}

engine::Prover::Sizes FakeProver::sizes(const filecoin::Request& request) const {
    return {shape(request.kind).request, shape(request.kind).checking};
}

std::unique_ptr<const engine::Input> FakeProver::check(const filecoin::Request& request,
                                                       trace::Timeline& /*timeline*/) {
    auto input = std::make_unique<FakeInput>();
    input->circuit = {request.kind, filecoin::all_sizes.at(request.registered_proof)};
    input->partitions = partitions_of(input->circuit, request.vanilla_proof);
    input->bytes = shape(request.kind).input;
    input->text = request.vanilla_proof;
    if (is_long(input->text)) {
        input->aggregation = [this, circuit = input->circuit](const groth16::VerifyingKey&, const std::string& proofs) {
            begin({Work::aggregate, circuit}, 0.5);
            return "aggregate of " + proofs;
        };
    }
    begin({Work::check, input->circuit, 0, {input->text}}, 0.3);
    if (input->text.starts_with("bad")) throw InputError("challenge 3 is wrong");
    return input;
}

std::shared_ptr<const engine::Circuit> FakeProver::compile(CircuitId id) {
    begin({Work::compile, id}, 1);
    return std::make_shared<FakeCircuit>(*this, id);
}

void FakeProver::begin(const Event& event, double seconds) {
    std::unique_lock lock(mutex_);
    events_.push_back(event);
    cost_ += trace::Seconds(is_urgent(event.circuit.kind) ? seconds / 20 : seconds);
    lock.unlock();
    on_work(event);
}

void FakeProver::run_slices(const Event& event, const trace::Progress& after_each) {
    constexpr uint64_t slices = 3;
    const bool endless = is_endless(event);
    for (uint64_t slice = 1; slice <= slices || endless; ++slice) {
        if (endless) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        on_work(event);
        after_each(slice, slices);
    }
}

std::shared_ptr<void> FakeProver::hold(uint64_t& counter, uint64_t amount) {
    const std::scoped_lock lock(mutex_);
    counter += amount;
    return {&counter, [this, amount](uint64_t* held) {
                const std::scoped_lock releasing(mutex_);
                *held -= amount;
            }};
}

}  // namespace cuzk::test
