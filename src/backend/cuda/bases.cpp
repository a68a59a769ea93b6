#include "backend/cuda/bases.hpp"

namespace cuzk::cuda {
namespace {

std::vector<gpu::Chunk> chunks_of(const Bases& bases, size_t chunk_slots) {
    const auto rank = [&](size_t slot) {
        return static_cast<uint32_t>(bases.members != nullptr ? bases.members->rank(slot) : slot);
    };
    std::vector<gpu::Chunk> chunks;
    for (size_t first = 0; first < bases.slots; first += chunk_slots) {
        const size_t end = std::min(first + chunk_slots, bases.slots);
        if (rank(end) == rank(first)) continue;
        chunks.push_back(
            {static_cast<uint32_t>(first), static_cast<uint32_t>(end - first), rank(first), rank(end) - rank(first)});
    }
    return chunks;
}

}  // namespace

void for_each_chunk(Work& work, Arena arena, const Bases& bases, size_t point_bytes, size_t chunk_slots,
                    const std::function<void(const gpu::Chunk&, const std::byte* points)>& use) {
    struct Buffer {
        std::byte* staging = nullptr;
        const std::byte* points = nullptr;
        Event free, filled;
    };
    std::array<Buffer, 2> buffers;
    for (Buffer& buffer : buffers) {
        if (!bases.points.is_resident())
            buffer.staging = arena.take<std::byte>(std::min(chunk_slots, bases.count()) * point_bytes);
        work.stream().record(buffer.free);  // Kernels queued earlier may still use this part of the arena.
    }

    const std::vector<gpu::Chunk> chunks = chunks_of(bases, chunk_slots);
    const auto upload = [&](size_t i) {
        if (i >= chunks.size()) return;
        Buffer& buffer = buffers[i % 2];
        work.uploads().follow(buffer.free);
        buffer.points = bases.points.fetch(work.uploads(), chunks[i].first_point * point_bytes,
                                           chunks[i].points * point_bytes, buffer.staging);
        work.uploads().record(buffer.filled);
    };
    upload(0);
    for (size_t i = 0; i < chunks.size(); ++i) {
        upload(i + 1);
        Buffer& buffer = buffers[i % 2];
        work.stream().follow(buffer.filled);
        use(chunks[i], buffer.points);
        work.stream().record(buffer.free);
    }
}

}  // namespace cuzk::cuda
