#include "server/gate/channel.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace cuzk::gate {
namespace {

constexpr size_t chunk_size = 128 << 10;

void require(bool succeeded) {
    if (succeeded) return;
    const char* reason = ERR_reason_error_string(ERR_get_error());
    throw InputError(std::string("cannot use TLS: ") + (reason != nullptr ? reason : "OpenSSL gives no cause"));
}

int choose_http2(SSL* /*connection*/, const uint8_t** chosen, uint8_t* chosen_size, const uint8_t* offered,
                 unsigned offered_size, void* /*context*/) {
    static constexpr std::array<uint8_t, 3> http2 = {2, 'h', '2'};
    const int outcome = SSL_select_next_proto(const_cast<uint8_t**>(chosen), chosen_size, http2.data(), http2.size(),
                                              offered, offered_size);
    return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

}  // namespace

TlsContext server_context(const config::TlsIdentity& identity) {
    TlsContext owner(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
    SSL_CTX* context = owner.get();
    require(context != nullptr && SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) == 1);

    const std::vector<config::Certificate> chain = config::certificates_in(identity.certificate);
    require(!chain.empty() && SSL_CTX_use_certificate(context, chain.front().get()) == 1);
    for (size_t i = 1; i < chain.size(); ++i) require(SSL_CTX_add1_chain_cert(context, chain[i].get()) == 1);
    require(SSL_CTX_use_PrivateKey(context, config::private_key_in(identity.key).get()) == 1);

    for (const config::Certificate& authority : config::certificates_in(identity.peer_authority)) {
        require(X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get()) == 1 &&
                SSL_CTX_add_client_CA(context, authority.get()) == 1);
    }
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    // No session is resumed, so every connection shows its certificate.
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_alpn_select_cb(context, choose_http2, nullptr);
    return owner;
}

Channel::Channel(const Descriptor& socket, const TlsContext& tls)
    : stream_(BIO_new_socket(socket.number(), BIO_NOCLOSE), BIO_free_all), interest_{socket.number(), 0, 0} {
    require(stream_ != nullptr);
    if (!tls) return;
    BIO* secure = BIO_new_ssl(tls.get(), /*client=*/0);
    require(secure != nullptr);
    stream_.reset(BIO_push(secure, stream_.release()));
}

bool Channel::read(std::string& bytes) {
    std::array<char, chunk_size> chunk;
    const size_t count = is_closed_ ? 0 : moved(BIO_read(stream_.get(), chunk.data(), chunk.size()));
    bytes.append(chunk.data(), count);
    return count != 0;
}

bool Channel::write(std::string& bytes) {
    if (is_closed_ || bytes.empty()) return false;
    const size_t count = moved(BIO_write(stream_.get(), bytes.data(), static_cast<int>(bytes.size())));
    bytes.erase(0, count);
    return count != 0;
}

std::string Channel::certified_name() const {
    SSL* secure = nullptr;
    if (BIO_method_type(stream_.get()) == BIO_TYPE_SSL) BIO_get_ssl(stream_.get(), &secure);
    const X509* certificate = secure != nullptr ? SSL_get0_peer_certificate(secure) : nullptr;
    if (certificate == nullptr) return {};
    const X509_NAME* subject = X509_get_subject_name(certificate);
    const X509_NAME_ENTRY* entry =
        X509_NAME_get_entry(subject, X509_NAME_get_index_by_NID(subject, NID_commonName, -1));
    unsigned char* text = nullptr;
    const int length = entry != nullptr ? ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(entry)) : 0;
    std::string name(text, text + std::max(length, 0));
    OPENSSL_free(text);
    return name;
}

size_t Channel::moved(int result) {
    if (result > 0) return result;
    is_closed_ = !BIO_should_retry(stream_.get());
    // Under TLS a read may have to write first, and the other way round.
    interest_.events = static_cast<short>(interest_.events | (BIO_should_write(stream_.get()) ? POLLOUT : POLLIN));
    return 0;
}

pollfd Channel::take_interest() { return {is_closed_ ? -1 : interest_.fd, std::exchange(interest_.events, 0), 0}; }

}  // namespace cuzk::gate
