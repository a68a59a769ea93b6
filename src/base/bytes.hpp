// Byte strings, the integers inside them, and their spellings as text.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cuzk {

static_assert(std::endian::native == std::endian::little);

using Bytes32 = std::array<uint8_t, 32>;
using ByteView = std::span<const uint8_t>;

/// Byte strings of any length are std::string, as in protobuf. These two convert views.
inline ByteView as_bytes(std::string_view text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }
inline std::string_view as_text(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

template <std::unsigned_integral T>
std::array<uint8_t, sizeof(T)> little_endian(T value) {
    return std::bit_cast<std::array<uint8_t, sizeof(T)>>(value);
}

template <std::unsigned_integral T>
std::array<uint8_t, sizeof(T)> big_endian(T value) {
    auto bytes = little_endian(value);
    std::ranges::reverse(bytes);
    return bytes;
}

/// The integer at the start of `bytes`, which must be long enough.
template <std::unsigned_integral T>
T from_little_endian(ByteView bytes) {
    T value = 0;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
}

template <std::unsigned_integral T>
T from_big_endian(ByteView bytes) {
    return from_little_endian<T>(big_endian(from_little_endian<T>(bytes)));
}

constexpr uint64_t divide_up(uint64_t dividend, uint64_t divisor) { return (dividend + divisor - 1) / divisor; }

std::string to_hex(ByteView bytes);
/// Either case, with or without 0x.
std::optional<std::string> from_hex(std::string_view text);

/// The standard alphabet, padded.
std::string to_base64(ByteView bytes);
std::optional<std::string> from_base64(std::string_view text);

/// For messages: "44.1 GiB".
std::string format_size(uint64_t bytes);

/// Someone else's text, made fit for a message: in double quotes, escaped, and cut short if it is long.
std::string quote(std::string_view text);

}  // namespace cuzk
