// What holds a key's points while it is in use: the key's own file, or host memory for a key that has none.
#pragma once

#include <filesystem>
#include <memory>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/large_array.hpp"

namespace cuzk::groth16 {

/// The prepared file is at fault, and another form of the key may still serve.
struct PreparedKeyError : KeyError {
    using KeyError::KeyError;
};

/// A key's file gives no bytes for now. The same work may succeed once its disk answers again.
struct KeyStalled : KeyError {
    using KeyError::KeyError;
};

enum class FileKind : uint8_t { plain, prepared };

/// Any thread may call it.
class Medium {
public:
    explicit Medium(FileKind kind = FileKind::plain) : kind_(kind) {}
    Medium(const Medium&) = delete;
    Medium& operator=(const Medium&) = delete;
    virtual ~Medium() = default;

    /// The file's path, for messages.
    virtual std::string name() const = 0;
    virtual uint64_t size() const = 0;
    virtual bool is_file() const = 0;
    /// Whether the file has been written to or cut since it was opened.
    virtual bool has_changed() const = 0;

    /// Fills `bytes`, or calls `fail` with the offset that could not be read.
    virtual void read(uint64_t offset, std::span<uint8_t> bytes) const = 0;
    std::string text(uint64_t offset, size_t length) const;
    /// Brings a range into the page cache, and returns when it is there. Throws what `read` throws.
    virtual void prefetch(uint64_t /*offset*/, uint64_t /*length*/) const {}

    /// Brings a range into memory and returns its address, or null if that fails. The offset must be a multiple of
    /// 64 KiB. The address is only for pinning: the host must not read there, since a file that shrinks raises a
    /// signal.
    virtual std::shared_ptr<const uint8_t> map(uint64_t offset, size_t length) const = 0;

    /// Throws KeyError, or PreparedKeyError for a prepared file.
    [[noreturn]] void fail(const std::string& message) const;

private:
    FileKind kind_;
};

/// Opens a file for reading. Throws what `Medium::fail` would.
std::shared_ptr<const Medium> file_medium(const std::filesystem::path& path, FileKind kind);
std::shared_ptr<const Medium> memory_medium(LargeArray<uint8_t> bytes);

}  // namespace cuzk::groth16
