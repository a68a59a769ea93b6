#include "prover/groth16_prover.hpp"

#include <fmt/format.h>

#include <map>

#include "base/error.hpp"
#include "engine/host_memory.hpp"
#include "groth16/keys/key_order.hpp"
#include "groth16/prover.hpp"
#include "groth16/setup/test_key.hpp"
#include "prover/aggregator.hpp"
#include "prover/form_choice.hpp"

namespace cuzk::prover {
namespace {

using Backends = std::vector<std::shared_ptr<groth16::Backend>>;
using filecoin::CircuitId;

constexpr uint64_t mib = uint64_t{1} << 20;
/// Decoding and checking take up to this many times a request's size. One beyond `request_limit` is parsed in small
/// pieces, and takes no more than one of that size.
constexpr uint64_t checking_factor = 8;
/// A WindowPoSt for mainnet is padded to a full partition, however small its request.
constexpr engine::Prover::Sizes full_window_post = {.queued = 80 * mib, .checking = 256 * mib};

template <class T>
uint64_t bytes_of(const std::vector<T>& items) {
    return items.capacity() * sizeof(T);
}

uint64_t request_bytes(const filecoin::Request& request) {
    uint64_t bytes = sizeof request + bytes_of(request.vanilla_proofs) + request.vanilla_proof.size() +
                     request.randomness.size() + request.comm_r_old.size() + request.comm_r_new.size() +
                     request.comm_d_new.size();
    for (const std::string& proof : request.vanilla_proofs) bytes += proof.size();
    return bytes;
}

struct CheckedInput final : engine::Input {
    explicit CheckedInput(filecoin::CheckedRequest checked)
        : inputs(std::move(checked.inputs)), advice(std::move(checked.advice)) {
        circuit = circuit_of(checked.statement);
        partitions = advice.size();
        statement = std::make_shared<const filecoin::Statement>(std::move(checked.statement));
        for (size_t k = 0; k < partitions; ++k) bytes += bytes_of(inputs[k]) + bytes_of(advice[k]);
    }

    filecoin::PublicInputs inputs;
    std::vector<r1cs::Advice> advice;
};

struct Groth16Draft final : engine::Draft {
    r1cs::Witness witness;
    G1 quotient;
    groth16::Sums sums;
};

class Groth16Key final : public engine::OpenKey {
public:
    Groth16Key(groth16::Backend& backend, std::shared_ptr<groth16::KeyPoints> points,
               const groth16::Placement& placement, FormChoice& choice)
        : key_(backend, std::move(points), placement),
          placed_(key_.placed()),
          verifying_key_(std::make_shared<const groth16::VerifyingKey>(key_.verifying_key())),
          choice_(choice) {}

    groth16::Footprint footprint() const override { return placed_.footprint(); }
    std::shared_ptr<const groth16::VerifyingKey> verifying_key() const override { return verifying_key_; }
    groth16::Form form() const override { return key_.form(); }

    void warm(const groth16::Task& task) override {
        run(task, [&](const groth16::Task& limited) { placed_.warm(limited); });
    }

    void quotient(engine::Draft& draft, const groth16::Task& task) override {
        auto& own = dynamic_cast<Groth16Draft&>(draft);
        run(task, [&](const groth16::Task& limited) { own.quotient = placed_.quotient(own.witness, limited); });
    }

    void sums(std::span<engine::Draft* const> drafts, const groth16::Task& task) override {
        std::vector<const r1cs::Witness*> witnesses;
        for (engine::Draft* draft : drafts) witnesses.push_back(&dynamic_cast<Groth16Draft&>(*draft).witness);
        std::vector<groth16::Sums> sums;
        run(task, [&](const groth16::Task& limited) { sums = placed_.sums(witnesses, limited); });
        for (size_t i = 0; i < drafts.size(); ++i) {
            groth16::Sums& total = dynamic_cast<Groth16Draft&>(*drafts[i]).sums;
            if (task.leg.begin == 0) total = {};
            total += sums.at(i);
        }
    }

    std::optional<std::string> conclude(const engine::Input& input, size_t partition, const engine::Draft& draft,
                                        trace::Timeline& timeline) const override {
        const std::string detail = fmt::format("partition={}", partition);
        std::string bytes = [&] {
            const trace::Scope span(timeline, "assemble", detail);
            const auto& own = dynamic_cast<const Groth16Draft&>(draft);
            return key_.assemble(own.witness, own.quotient, own.sums, groth16::Blinding::random()).encode();
        }();
        // What is verified is the bytes that will be sent, read back as the chain reads them.
        const trace::Scope span(timeline, "verify", detail);
        const std::optional<groth16::Proof> proof = groth16::Proof::decode(as_bytes(bytes));
        const std::vector<Fr>& inputs = dynamic_cast<const CheckedInput&>(input).inputs[partition];
        if (proof && groth16::verify(*verifying_key_, *proof, inputs)) return bytes;
        key_.points().require_unchanged();
        if (form() != groth16::Form::plain) choice_.distrust();
        return std::nullopt;
    }

private:
    /// Runs a task that pins no memory which other programs are using, and remembers a prepared file that fails.
    void run(groth16::Task task, const std::function<void(const groth16::Task&)>& body) try {
        if (task.pin_limit != 0)
            task.pin_limit = std::min(task.pin_limit, engine::pinnable_memory(key_.placed().footprint().copied_bytes));
        body(task);
    } catch (const groth16::PreparedKeyError& error) {
        choice_.reject(form(), error.what());
        throw;
    }

    groth16::ProvingKey key_;
    groth16::PlacedKey& placed_;
    std::shared_ptr<const groth16::VerifyingKey> verifying_key_;
    FormChoice& choice_;
};

class CompiledCircuit final : public engine::Circuit {
public:
    CompiledCircuit(CircuitId id, r1cs::Circuit circuit, const engine::KeySettings& keys, const Backends& backends,
                    FormChoice& choice)
        : id_(id),
          keys_(keys),
          backends_(backends),
          choice_(choice),
          circuit_(std::make_shared<const r1cs::Circuit>(std::move(circuit))),
          sizes_(circuit_sizes(keys, id, *circuit_, backends)) {}

    Sizes sizes() const override { return sizes_; }

    std::unique_ptr<engine::Draft> solve(const engine::Input& input, size_t partition) const override {
        auto draft = std::make_unique<Groth16Draft>();
        draft->witness = r1cs::solve(*circuit_, dynamic_cast<const CheckedInput&>(input).advice[partition]);
        return draft;
    }

    Opened open(const Opening& opening, const trace::Progress& progress) const override {
        using Home = groth16::KeyPoints::Home;
        const groth16::Placement placement{.urgent = engine::is_urgent(id_.kind), .kept_ready = opening.kept_ready};
        const std::unique_ptr<groth16::KeySource> base =
            open_key(keys_, id_, *circuit_, *backends_[opening.devices.front()]);
        std::shared_ptr<groth16::KeyPoints> points;
        Opened opened;
        opened.warning = choice_.with_key(*base, *circuit_, [&](groth16::KeySource& chosen) {
            points = std::make_shared<groth16::KeyPoints>(circuit_, chosen,
                                                          placement.urgent ? Home::memory : Home::files, progress);
        });
        for (const size_t device : opening.devices)
            opened.keys.push_back(std::make_unique<Groth16Key>(*backends_[device], points, placement, choice_));
        return opened;
    }

private:
    CircuitId id_;
    const engine::KeySettings& keys_;
    const Backends& backends_;
    FormChoice& choice_;
    std::shared_ptr<const r1cs::Circuit> circuit_;
    Sizes sizes_;
};

class Groth16Prover final : public engine::Prover {
public:
    Groth16Prover(engine::KeySettings keys, Backends backends, Circuits circuits)
        : keys_(std::move(keys)), backends_(std::move(backends)), circuits_(std::move(circuits)) {
        for (const CircuitId id : CircuitId::all()) choices_.try_emplace(id, keys_, id);
    }

    size_t device_count() const override { return backends_.size(); }
    groth16::DeviceStatus status(size_t device) const override { return backends_[device]->status(); }
    void trim(size_t device, const std::function<void()>& pause) override { backends_[device]->trim(pause); }

    Sizes sizes(const filecoin::Request& request) const override {
        const uint64_t bytes = request_bytes(request);
        switch (request.kind) {
            case filecoin::ProofKind::porep:
            case filecoin::ProofKind::snap:
            case filecoin::ProofKind::winning_post:
                return {bytes, checking_factor * std::min(bytes, filecoin::request_limit)};
            case filecoin::ProofKind::window_post: break;
        }
        // Registered proofs are numbered in blocks of the five sizes.
        const bool padded = is_production(filecoin::all_sizes[request.registered_proof % filecoin::all_sizes.size()]);
        const Sizes least = padded ? full_window_post : Sizes{.queued = bytes, .checking = checking_factor * bytes};
        return {std::max(least.queued, bytes), std::max(least.checking, 2 * bytes)};
    }

    std::unique_ptr<const engine::Input> check(const filecoin::Request& request, trace::Timeline& timeline) override {
        auto input = std::make_unique<CheckedInput>(circuits_.check(request, timeline));
        input->aggregation = aggregator_.aggregation(request, *input->statement);
        return input;
    }

    bool has_key_file(CircuitId id) const override {
        std::error_code ignored;
        return !keys_.test_key_seed && std::filesystem::exists(params_path(keys_, id), ignored);
    }

    std::shared_ptr<const engine::Circuit> compile(CircuitId id) override {
        return std::make_shared<CompiledCircuit>(id, circuits_.compile(id), keys_, backends_, choices_.at(id));
    }

private:
    engine::KeySettings keys_;
    Backends backends_;
    Circuits circuits_;
    Aggregator aggregator_{keys_};
    std::map<CircuitId, FormChoice> choices_;
};

}  // namespace

engine::Circuit::Sizes circuit_sizes(const engine::KeySettings& keys, CircuitId id, const r1cs::Circuit& circuit,
                                     const Backends& backends) {
    // Three selections, each with a bit for every slot and an index of ranks that is no larger.
    engine::Circuit::Sizes sizes{
        .held = bytes_of(circuit.instances) + bytes_of(circuit.ports) + 6 * circuit.slots() / 8,
        .witness = r1cs::witness_bytes(circuit)};
    for (const r1cs::Template& shape : circuit.templates)
        sizes.held += bytes_of(shape.starts) + bytes_of(shape.terms) + bytes_of(shape.coefficients) +
                      bytes_of(shape.steps) + bytes_of(shape.addends);
    for (const auto& backend : backends) sizes.held += backend->host_bytes(circuit);
    if (keys.test_key_seed || engine::is_urgent(id.kind)) {
        sizes.held += groth16::KeyPoints::bytes(circuit);
        sizes.opening = std::min(circuit.domain().size(), groth16::points_per_read) * sizeof(G2Affine);
    }
    if (keys.test_key_seed) sizes.opening += groth16::TestKey::peak_bytes(circuit, test_key_form(keys));
    return sizes;
}

std::shared_ptr<engine::Prover> groth16_prover(engine::KeySettings keys, Backends backends, Circuits circuits) {
    return std::make_shared<Groth16Prover>(std::move(keys), std::move(backends), std::move(circuits));
}

}  // namespace cuzk::prover
