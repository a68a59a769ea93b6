#include "cli/doctor/key_home.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <future>

#include "backend/cuda/tuning.hpp"
#include "groth16/keys/key_file.hpp"

namespace cuzk::cli {

KeyHome key_home(filecoin::CircuitId id, const groth16::Footprint& footprint, uint64_t cache_bytes, double disk_rate) {
    const uint64_t on_card = footprint.card_bytes;
    const uint64_t h = footprint.streamed_h;
    const uint64_t rest = footprint.streamed_rest;
    const auto from_disk = [&](uint64_t bytes) {
        return fmt::format("{} from disk, in {:.0f} s at the measured {:.2f} GB/s", format_size(bytes),
                           static_cast<double>(bytes) / disk_rate, disk_rate / 1e9);
    };
    if (footprint.is_resident())
        return {fmt::format("the key stays on the card; its first job reads {}", from_disk(on_card))};

    const std::string card = on_card == 0 ? "" : format_size(on_card) + " of the key stays on the card, and ";
    const uint64_t over_the_bus = id.partitions() * h + rest;
    if (h + rest <= cache_bytes) {
        return {fmt::format("{}each job sends the card {} from the page cache; the first reads {}", card,
                            format_size(over_the_bus), from_disk(on_card + h + rest))};
    }
    const std::string to_spare_the_disk = fmt::format(
        "With {} more host memory, only the first job would read the disk.", format_size(h + rest - cache_bytes));
    if (h > cache_bytes && id.partitions() > 1) {
        return {fmt::format("{}each job reads {}", card, from_disk(over_the_bus)),
                fmt::format("With {} more host memory, a job would read H once and not {} times.",
                            format_size(h - cache_bytes), id.partitions())};
    }
    if (h > cache_bytes) return {fmt::format("{}each job reads {}", card, from_disk(over_the_bus)), to_spare_the_disk};
    return {fmt::format("{}{}each job reads {}", card,
                        h == 0 ? "" : "H stays in host memory while jobs follow each other, and ", from_disk(rest)),
            "Jobs that are queued together share that. " + to_spare_the_disk};
}

double measure_disk(const std::filesystem::path& params, const r1cs::Circuit& circuit) {
    using cuda::tuning::read_run_bytes;
    using cuda::tuning::readers;
    const groth16::PointList unused = groth16::KeyFile(params, circuit).lists(groth16::Query::b_g1).front();
    const uint64_t bytes = std::min<uint64_t>(unused.bytes_of(0, unused.count), 256 << 20);
    const InputFile file(params);
    posix_fadvise(file.descriptor(), static_cast<off_t>(unused.offset), static_cast<off_t>(bytes), POSIX_FADV_DONTNEED);

    // The threads read as those of a card do.
    const auto read_from = [&](uint64_t first) {
        std::vector<uint8_t> buffer(read_run_bytes);
        for (uint64_t done = first; done < bytes; done += readers * read_run_bytes)
            unused.medium->read(unused.offset + done, std::span(buffer).first(std::min(read_run_bytes, bytes - done)));
    };
    const trace::Clock::time_point start = trace::Clock::now();
    std::array<std::future<void>, readers> threads;
    for (size_t i = 0; i < readers; ++i) threads.at(i) = std::async(std::launch::async, read_from, i * read_run_bytes);
    for (std::future<void>& thread : threads) thread.get();
    return static_cast<double>(bytes) / trace::Seconds(trace::Clock::now() - start).count();
}

}  // namespace cuzk::cli
