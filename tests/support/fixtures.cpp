#include "support/fixtures.hpp"

#include <map>
#include <mutex>

#include "base/file.hpp"
#include "base/hash.hpp"
#include "base/overloaded.hpp"
#include "filecoin/json.hpp"
#include "filecoin/statement_json.hpp"

namespace cuzk::test {

using namespace filecoin;

std::string data_file(const std::string& name) { return read_file("tests/data/" + name, request_limit); }

std::filesystem::path public_data() {
    const char* folder = secure_getenv("CUZK_PUBLIC_DATA");
    return folder != nullptr ? folder : "../shared/data";
}

std::string public_file(const std::string& name) { return read_file(public_data() / name, request_limit); }

Statement fixture_statement(const std::string& name) {
    return statement_from_json(data_file(name + "/statement.json"));
}

Request fixture_request(const std::string& name) {
    const Statement statement = fixture_statement(name);
    const auto raw = [](const Fr& value) { return std::string(as_text(to_bytes(value))); };
    Request request = std::visit(Overloaded{[&](const SealStatement& seal) {
                                                return Request{.registered_proof = seal.type.number(),
                                                               .miner_id = seal.miner_id,
                                                               .sector_number = seal.sector_number};
                                            },
                                            [&](const UpdateStatement& update) {
                                                return Request{.registered_proof = update.type.number(),
                                                               .comm_r_old = raw(update.comm_r_old),
                                                               .comm_r_new = raw(update.comm_r_new),
                                                               .comm_d_new = raw(update.comm_d_new)};
                                            },
                                            [&](const PostStatement& post) {
                                                return Request{.registered_proof = post.type.number(),
                                                               .miner_id = post.miner_id,
                                                               .randomness = raw(post.randomness),
                                                               .partition_index = post.partition_index};
                                            }},
                                 statement);
    request.kind = circuit_of(statement).kind;
    if (request.kind == ProofKind::porep) {
        request.vanilla_proof = data_file(name + "/c1.json");
        return request;
    }
    const JsonDocument list("vanilla.json", data_file(name + "/vanilla.json"));
    list.root().for_each(list.root().size(), [&](const JsonValue& item) {
        request.vanilla_proofs.push_back(from_base64(item.text()).value());
    });
    return request;
}

std::shared_ptr<const r1cs::Circuit> circuit(CircuitId id) {
    static std::mutex mutex;
    static std::map<CircuitId, std::shared_ptr<const r1cs::Circuit>> compiled;
    const std::scoped_lock lock(mutex);
    if (!compiled.contains(id)) compiled[id] = std::make_shared<r1cs::Circuit>(compile(id));
    return compiled[id];
}

CheckedRequest checked(const Request& request) {
    trace::Timeline timeline;
    return check(request, timeline);
}

std::optional<size_t> failing_row(const r1cs::Circuit& circuit, const r1cs::Witness& witness) {
    using r1cs::Side;
    r1cs::Frame frame;
    for (const r1cs::Instance& instance : circuit.instances) {
        frame.load(circuit, instance, witness);
        const uint32_t rows = circuit.template_of(instance).rows();
        for (uint32_t row = 0; row < rows; ++row) {
            if (frame.evaluate(row, Side::a) * frame.evaluate(row, Side::b) != frame.evaluate(row, Side::c))
                return instance.first_row + row;
        }
    }
    return std::nullopt;
}

Fr random_scalar(std::mt19937_64& random) {
    // The square reaches above 2^254.
    return truncated_scalar(std::bit_cast<Bytes32>(std::array{random(), random(), random(), random()})).squared() +
           Fr(random());
}

TemporaryFolder::TemporaryFolder()
    : path_(std::filesystem::temp_directory_path() / ("cuzk-test-" + to_hex(random_bytes()).substr(0, 12))) {
    std::filesystem::create_directory(path_);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace cuzk::test
