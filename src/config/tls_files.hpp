#pragma once

#include <openssl/types.h>

#include <chrono>
#include <filesystem>
#include <memory>
#include <vector>

namespace cuzk::config {

/// The PEM files of one end of a mutual TLS connection: all three, or none for cleartext.
struct TlsFiles {
    std::filesystem::path certificate{};
    std::filesystem::path key{};
    std::filesystem::path peer_authority{};  ///< Signs the certificates that the other end may present.

    bool empty() const { return certificate.empty() && key.empty() && peer_authority.empty(); }
};

/// When one end's certificate, or else the last of its authorities, expires. No new connection succeeds after that.
struct TlsExpiry {
    std::filesystem::path file{};
    std::chrono::sys_seconds time{};

    /// Negative once the certificate has expired.
    std::chrono::seconds remaining() const;
    /// Whether under 30 days remain.
    bool is_near() const;
    /// Returns a sentence such as "the certificate in ca.pem expires on 2031-05-17 at 09:30 UTC".
    std::string describe() const;
};

/// The contents of the three `TlsFiles`.
struct TlsIdentity {
    std::string certificate, key, peer_authority;
    TlsExpiry expiry{};

    /// Throws InputError if a file is not named, cannot be read, or does not hold what it should.
    static TlsIdentity read(const TlsFiles& files);
};

using Certificate = std::unique_ptr<X509, void (*)(X509*)>;
using PrivateKey = std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)>;

/// Returns the certificates of a PEM text, in their order.
std::vector<Certificate> certificates_in(const std::string& pem);
/// Returns the first key of a PEM text, or null if there is none or it is encrypted.
PrivateKey private_key_in(const std::string& pem);

}  // namespace cuzk::config
