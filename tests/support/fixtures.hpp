// The test data, and small things that many tests need. Tests run in the repository's root.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <random>

#include "base/error.hpp"
#include "filecoin/proofs.hpp"

namespace cuzk::test {

/// A file under tests/data.
std::string data_file(const std::string& name);

/// The public data that is not part of the repository: $CUZK_PUBLIC_DATA, or ../shared/data.
std::filesystem::path public_data();
std::string public_file(const std::string& name);

#define SKIP_WITHOUT_PUBLIC_DATA()                           \
    if (!std::filesystem::exists(cuzk::test::public_data())) \
    GTEST_SKIP() << "there is no public test data in " << cuzk::test::public_data()

/// The cases of tests/data/README.md, such as "wpost-2k".
filecoin::Statement fixture_statement(const std::string& name);
filecoin::Request fixture_request(const std::string& name);

/// Compiled once for the process.
std::shared_ptr<const r1cs::Circuit> circuit(filecoin::CircuitId id);

filecoin::CheckedRequest checked(const filecoin::Request& request);

/// The first row that the witness does not satisfy.
std::optional<size_t> failing_row(const r1cs::Circuit& circuit, const r1cs::Witness& witness);

Fr random_scalar(std::mt19937_64& random);

/// Matches a callable that throws `Error` with `text` in its message.
template <class Error = InputError>
auto fails_with(const std::string& text) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

/// A new folder, removed with all in it.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

}  // namespace cuzk::test
