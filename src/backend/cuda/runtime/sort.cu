#include <cub/device/device_radix_sort.cuh>

#include "backend/cuda/runtime/status.cuh"

namespace cuzk::cuda {

Pairs sort_pairs(Stream& stream, Pairs pairs, Pairs spare, uint32_t count, unsigned key_bits, std::byte* scratch) {
    cub::DoubleBuffer<uint32_t> keys(pairs.keys, spare.keys);
    cub::DoubleBuffer<uint32_t> values(pairs.values, spare.values);
    size_t bytes = sort_scratch_bytes(count);  // CUB refuses to run if this is too little.
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count, 0, static_cast<int>(key_bits),
                                          native(stream)),
          "sort");
    return {keys.Current(), values.Current()};
}

}  // namespace cuzk::cuda
