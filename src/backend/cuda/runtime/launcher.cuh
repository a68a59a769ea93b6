// Turns a function object into a kernel.
#pragma once

#include "backend/cuda/kernels/portable.hpp"
#include "backend/cuda/runtime/status.cuh"

namespace cuzk::cuda {

template <class Kernel>
concept Tiled = requires { typename Kernel::Shared; };

template <class Kernel>
__global__ void __launch_bounds__(gpu::block_threads, Kernel::blocks_per_multiprocessor)
    run_kernel(const __grid_constant__ Kernel kernel, size_t count) {
    if constexpr (Tiled<Kernel>) {
        __shared__ typename Kernel::Shared shared;
        CUZK_KEEP_ROLLED
        for (unsigned phase = 0; phase < kernel.phases(); ++phase) {
            if (phase != 0) __syncthreads();
            kernel(phase, blockIdx.x, threadIdx.x, shared);
        }
    } else {
        const size_t thread = size_t{blockIdx.x} * gpu::block_threads + threadIdx.x;
        if (thread < count) kernel(thread);
    }
}

template <class Kernel>
void Launcher<Kernel>::launch(Stream& stream, size_t count, const Kernel& kernel) {
    const auto blocks =
        static_cast<unsigned>(Tiled<Kernel> ? count : (count + gpu::block_threads - 1) / gpu::block_threads);
    run_kernel<<<blocks, gpu::block_threads, 0, native(stream)>>>(kernel, count);
    check(cudaGetLastError(), "launch a kernel");
}

template <class Kernel>
uint32_t Launcher<Kernel>::resident_threads() {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, run_kernel<Kernel>, gpu::block_threads, 0),
          "size a kernel");
    return static_cast<uint32_t>(blocks) * gpu::block_threads;
}

template <class Kernel>
const bool Launcher<Kernel>::registered = register_kernel(reinterpret_cast<const void*>(run_kernel<Kernel>));

}  // namespace cuzk::cuda
