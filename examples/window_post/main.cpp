// Proves one partition of a WindowPoSt in this process, and writes the proof to stdout.
//
//   window_post KEY_FOLDER REGISTERED_PROOF RANDOMNESS_FILE VANILLA_PROOF_FILE... >proof.bin
#include <cuzk/prover.hpp>
#include <fstream>
#include <iostream>
#include <iterator>

namespace {

std::string read(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path);
    return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

int main(int count, char** words) try {
    if (count < 5) throw std::runtime_error("give KEY_FOLDER REGISTERED_PROOF RANDOMNESS_FILE VANILLA_PROOF_FILE...");

    cuzk::ProofRequest request;
    request.kind = cuzk::ProofRequest::Kind::window_post;
    request.registered_proof = std::stoull(words[2]);
    request.randomness = read(words[3]);
    for (int i = 4; i < count; ++i) request.vanilla_proofs.push_back(read(words[i]));

    cuzk::ProverOptions options;
    options.key_folder = words[1];
    options.test_keys = true;  // So that it runs with what `cuzk params setup` writes. Leave this out for the chain.
    cuzk::Prover prover(options);
    std::cout << prover.prove(std::move(request));
    return 0;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
