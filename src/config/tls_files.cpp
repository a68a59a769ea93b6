#include "config/tls_files.hpp"

#include <fmt/chrono.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"

namespace cuzk::config {
namespace {

constexpr uint64_t file_limit = 1 << 20;

std::unique_ptr<BIO, void (*)(BIO*)> text_stream(const std::string& text) {
    return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free_all};
}

std::vector<Certificate> required_certificates(const std::filesystem::path& path, const std::string& pem) {
    std::vector<Certificate> all = certificates_in(pem);
    if (all.empty()) throw InputError(fmt::format("{} holds no certificate in PEM form", path.string()));
    return all;
}

std::chrono::sys_seconds end_of(const Certificate& certificate) {
    std::tm end{};
    ASN1_TIME_to_tm(X509_get0_notAfter(certificate.get()), &end);
    return std::chrono::sys_seconds(std::chrono::seconds(timegm(&end)));
}

}  // namespace

std::chrono::seconds TlsExpiry::remaining() const {
    return time - std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

bool TlsExpiry::is_near() const { return remaining() < std::chrono::days(30); }

std::string TlsExpiry::describe() const {
    return fmt::format("the certificate in {} {} on {:%F at %R} UTC", file.string(),
                       remaining().count() < 0 ? "expired" : "expires", time);
}

// gRPC would take any bytes here, and then fail every handshake.
TlsIdentity TlsIdentity::read(const TlsFiles& files) {
    if (files.certificate.empty() || files.key.empty() || files.peer_authority.empty()) {
        throw InputError("mutual TLS needs all three of a certificate, its key and the other end's authority");
    }
    TlsIdentity identity{read_file(files.certificate, file_limit), read_file(files.key, file_limit),
                         read_file(files.peer_authority, file_limit)};
    const std::vector<Certificate> chain = required_certificates(files.certificate, identity.certificate);
    const PrivateKey secret = private_key_in(identity.key);
    if (!secret) throw InputError(fmt::format("{} holds no unencrypted private key in PEM form", files.key.string()));
    const std::vector<Certificate> authorities = required_certificates(files.peer_authority, identity.peer_authority);
    if (X509_check_private_key(chain.front().get(), secret.get()) != 1) {
        throw InputError(fmt::format("{} is not the key of {}", files.key.string(), files.certificate.string()));
    }

    // An authority that is being replaced stands in the file beside its successor.
    const Certificate& last_authority = *std::ranges::max_element(authorities, {}, end_of);
    identity.expiry = std::ranges::min(TlsExpiry{files.certificate, end_of(chain.front())},
                                       TlsExpiry{files.peer_authority, end_of(last_authority)}, {}, &TlsExpiry::time);
    return identity;
}

std::vector<Certificate> certificates_in(const std::string& pem) {
    const auto text = text_stream(pem);
    std::vector<Certificate> all;
    while (X509* one = PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr)) all.emplace_back(one, X509_free);
    ERR_clear_error();  // The end of the text counts as an error.
    return all;
}

PrivateKey private_key_in(const std::string& pem) {
    pem_password_cb* no_password = [](char*, int, int, void*) { return -1; };
    return {PEM_read_bio_PrivateKey(text_stream(pem).get(), nullptr, no_password, nullptr), EVP_PKEY_free};
}

}  // namespace cuzk::config
