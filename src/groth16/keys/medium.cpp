#include "groth16/keys/medium.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <tuple>

#include "base/file.hpp"

namespace cuzk::groth16 {
namespace {

[[noreturn]] void fail_as(FileKind kind, const std::string& message) {
    if (kind == FileKind::prepared) throw PreparedKeyError(message);
    throw KeyError(message);
}

class FileMedium final : public Medium {
public:
    FileMedium(const std::filesystem::path& path, FileKind kind) : Medium(kind), file_(path), opened_(version()) {}

    std::string name() const override { return file_.path().string(); }
    uint64_t size() const override { return file_.size(); }
    bool is_file() const override { return true; }
    bool has_changed() const override { return version() != opened_; }

    void read(uint64_t offset, std::span<uint8_t> bytes) const override {
        try {
            file_.read(offset, bytes);
        } catch (const InputError& error) {
            fail(fmt::format("{} (reading from byte {})", error.what(), offset));
        }
    }

    void prefetch(uint64_t offset, uint64_t length) const override {
        // The kernel cuts each request down to the device's read-ahead size, which is at least this by default.
        constexpr uint64_t request = uint64_t{128} << 10;
        // Waiting for bytes so far behind keeps the disk busy, and its queue short for other readers.
        constexpr uint64_t in_flight = 256 * request;
        for (uint64_t asked = 0; asked < length; asked += request) {
            if (asked > in_flight && asked % (in_flight / 4) == 0) text(offset + asked - in_flight, 1);
            posix_fadvise(file_.descriptor(), static_cast<off_t>(offset + asked),
                          static_cast<off_t>(std::min(request, length - asked)), POSIX_FADV_WILLNEED);
        }
        if (length != 0) text(offset + length - 1, 1);
    }

    std::shared_ptr<const uint8_t> map(uint64_t offset, size_t length) const override {
        void* pages =
            mmap(nullptr, length, PROT_READ, MAP_SHARED | MAP_POPULATE, file_.descriptor(), static_cast<off_t>(offset));
        if (pages == MAP_FAILED) return nullptr;
        return {static_cast<uint8_t*>(pages), [length](uint8_t* mapped) { munmap(mapped, length); }};
    }

private:
    /// The size, and the time of the last write.
    using Version = std::tuple<int64_t, int64_t, int64_t>;

    Version version() const {
        struct stat status{};
        if (fstat(file_.descriptor(), &status) != 0) return {};
        return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    }

    InputFile file_;
    Version opened_;
};

class MemoryMedium final : public Medium {
public:
    explicit MemoryMedium(LargeArray<uint8_t> bytes)
        : bytes_(std::make_shared<LargeArray<uint8_t>>(std::move(bytes))) {}

    std::string name() const override { return "the key in memory"; }
    uint64_t size() const override { return bytes_->size(); }
    bool is_file() const override { return false; }
    bool has_changed() const override { return false; }

    void read(uint64_t offset, std::span<uint8_t> bytes) const override {
        invariant(offset + bytes.size() <= size(), "a read stays within the key");
        std::ranges::copy(bytes_->span().subspan(offset, bytes.size()), bytes.begin());
    }

    std::shared_ptr<const uint8_t> map(uint64_t offset, size_t /*length*/) const override {
        return {bytes_, bytes_->data() + offset};
    }

private:
    std::shared_ptr<const LargeArray<uint8_t>> bytes_;
};

}  // namespace

std::string Medium::text(uint64_t offset, size_t length) const {
    std::string bytes(length, '\0');
    read(offset, {reinterpret_cast<uint8_t*>(bytes.data()), length});
    return bytes;
}

void Medium::fail(const std::string& message) const { fail_as(kind_, message); }

std::shared_ptr<const Medium> file_medium(const std::filesystem::path& path, FileKind kind) try {
    return std::make_shared<FileMedium>(path, kind);
} catch (const InputError& error) {
    fail_as(kind, error.what());
}

std::shared_ptr<const Medium> memory_medium(LargeArray<uint8_t> bytes) {
    return std::make_shared<MemoryMedium>(std::move(bytes));
}

}  // namespace cuzk::groth16
