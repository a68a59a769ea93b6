#include "base/hash.hpp"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <vector>

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace cuzk {
namespace {

void succeed(bool status) { invariant(status, "OpenSSL can hash"); }

// Looking an algorithm up takes a global lock, so it is done once.
const EVP_MD* sha256_algorithm() {
    static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    return algorithm;
}

const EVP_MD* blake2b_algorithm() {
    static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "BLAKE2B-512", nullptr);
    return algorithm;
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
    succeed(context_ && EVP_DigestInit_ex2(context_.get(), sha256_algorithm(), nullptr) == 1);
}

void Sha256::update(ByteView bytes) { succeed(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1); }

Bytes32 Sha256::finish() {
    Bytes32 digest{};
    succeed(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1);
    succeed(EVP_DigestInit_ex2(context_.get(), nullptr, nullptr) == 1);
    return digest;
}

Bytes32 sha256(std::initializer_list<ByteView> parts) {
    Sha256 hash;
    for (const ByteView part : parts) hash.update(part);
    return hash.finish();
}

Bytes32 list_digest(std::span<const ByteView> items) {
    constexpr size_t piece_size = size_t{1} << 20;
    Sha256 hash;
    hash.update(little_endian(items.size()));
    std::vector<ByteView> pieces;
    size_t bytes = 0;
    for (const ByteView item : items) {
        hash.update(little_endian(item.size()));
        for (size_t at = 0; at < item.size(); at += piece_size)
            pieces.push_back(item.subspan(at, std::min(piece_size, item.size() - at)));
        bytes += item.size();
    }
    std::vector<Bytes32> digests(pieces.size());
    const size_t tasks = 1 + bytes / piece_size;
    parallel_for(pieces.size(), 1 + pieces.size() / tasks, [&](size_t i) { digests[i] = sha256({pieces[i]}); });
    for (const Bytes32& digest : digests) hash.update(digest);
    return hash.finish();
}

Blake2b::Blake2b() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
    succeed(context_ && EVP_DigestInit_ex2(context_.get(), blake2b_algorithm(), nullptr) == 1);
}

void Blake2b::update(ByteView bytes) { succeed(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1); }

std::array<uint8_t, 64> Blake2b::finish() {
    std::array<uint8_t, 64> digest{};
    succeed(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1);
    return digest;
}

std::array<uint8_t, 64> blake2b_512(ByteView message) {
    Blake2b hash;
    hash.update(message);
    return hash.finish();
}

Bytes32 keyed_blake2b_256(ByteView key, std::initializer_list<ByteView> parts) {
    std::string message;
    for (const ByteView part : parts) message += as_text(part);
    Bytes32 digest{};
    size_t size = digest.size();
    const std::array settings = {OSSL_PARAM_construct_size_t(OSSL_MAC_PARAM_SIZE, &size), OSSL_PARAM_construct_end()};
    succeed(EVP_Q_mac(nullptr, "BLAKE2BMAC", nullptr, nullptr, settings.data(), key.data(), key.size(),
                      as_bytes(message).data(), message.size(), digest.data(), digest.size(), nullptr) != nullptr);
    return digest;
}

Bytes32 random_bytes() {
    Bytes32 bytes{};
    if (getentropy(bytes.data(), bytes.size()) != 0) {
        throw std::system_error(errno, std::generic_category(), "the operating system gave no randomness");
    }
    return bytes;
}

}  // namespace cuzk
