#include "cli/options.hpp"
#include "cli/progress_bar.hpp"
#include "filecoin/proofs.hpp"
#include "r1cs/digest.hpp"

namespace cuzk::cli {
namespace {

constexpr Flag json{"--json", "", "Print one JSON object"};

std::string digest_of(const r1cs::Circuit& circuit) {
    ProgressBar bar;
    return to_hex(r1cs::digest(circuit, bar.track("hashing the constraints")));
}

void describe(const Arguments& arguments) {
    const r1cs::Circuit circuit = filecoin::compile(circuit_argument(arguments));
    const std::vector<std::pair<std::string_view, uint64_t>> counts = {
        {"constraints", circuit.constraints()}, {"inputs", circuit.inputs.size()}, {"aux", circuit.aux.size()},
        {"nonzeros", circuit.nonzeros()},       {"a_aux", circuit.in_a.size()},    {"b_aux", circuit.in_b.size()},
    };
    const std::string digest = digest_of(circuit);
    if (arguments.has(json)) {
        fmt::print("{{");
        for (const auto& [name, count] : counts) fmt::print(R"("{}": {}, )", name, count);
        fmt::println(R"("digest": "{}"}})", digest);
    } else {
        for (const auto& [name, count] : counts) fmt::println("{:<12} {}", name, count);
        fmt::println("{:<12} {}", "digest", digest);
    }
}

}  // namespace

Command circuit_command() {
    return {"circuit",
            "Print a circuit's size and digest",
            "cuzk circuit porep-32g --json",
            {{flag::circuit, json}},
            describe};
}

}  // namespace cuzk::cli
