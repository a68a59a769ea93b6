// sppark's NTT and G1 MSM behind a C interface. Each function returns null, or a message that is valid until the
// next call.

#include <chrono>
#include <stdexcept>
#include <string>

// sppark's headers depend on this order, and on the names of these aliases.
// clang-format off
#include <ff/bls12-381.hpp>
#include <ec/jacobian_t.hpp>
#include <ec/xyzz_t.hpp>

using scalar_t = fr_t;
using point_t = jacobian_t<fp_t>;
using bucket_t = xyzz_t<fp_t>;
using affine_t = bucket_t::affine_t;

#include <msm/pippenger.cuh>
#include <ntt/ntt.cuh>
// clang-format on

// sppark's field types lose their host side in the device pass.
#ifndef __CUDA_ARCH__

static_assert(sizeof(scalar_t) == 32 && sizeof(affine_t) == 96 && sizeof(point_t) == 144, "blst's layouts");

namespace {

template <class Work>
const char* guarded(Work work) {
    static std::string message;
    try {
        work(select_gpu(0));
        return nullptr;
    } catch (const std::exception& error) {
        message = error.what();
        return message.c_str();
    }
}

// Wall time from an idle card to an idle card.
template <class Work>
void time_each(double* seconds, size_t runs, Work work) {
    for (size_t run = 0; run < runs; ++run) {
        CUDA_OK(cudaDeviceSynchronize());
        const auto start = std::chrono::steady_clock::now();
        work();
        CUDA_OK(cudaDeviceSynchronize());
        seconds[run] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
}

}  // namespace

extern "C" {

const char* peer_allocate(void** memory, size_t bytes) {
    return guarded([&](const gpu_t&) { CUDA_OK(cudaMalloc(memory, bytes)); });
}

const char* peer_free(void* memory) {
    return guarded([&](const gpu_t&) { CUDA_OK(cudaFree(memory)); });
}

// Either side may be host or device memory.
const char* peer_copy(void* to, const void* from, size_t bytes) {
    return guarded([&](const gpu_t&) { CUDA_OK(cudaMemcpy(to, from, bytes, cudaMemcpyDefault)); });
}

const char* peer_ntt(fr_t* values, uint32_t log_size, bool coset, double* seconds, size_t runs) {
    return guarded([&](const gpu_t& gpu) {
        const auto type = coset ? NTT::Type::coset : NTT::Type::standard;
        time_each(seconds, runs, [&] {
            NTT::Base_dev_ptr(gpu[0], values, log_size, NTT::InputOutputOrder::NR, NTT::Direction::forward, type);
        });
    });
}

// The scalars are plain integers, not in Montgomery form.
const char* peer_msm(point_t* sum, affine_t* points, scalar_t* scalars, size_t count, double* seconds, size_t runs) {
    return guarded([&](const gpu_t& gpu) {
        // sppark takes its scratch memory from this pool in every call. Let the pool keep it between calls.
        cudaMemPool_t pool = nullptr;
        uint64_t keep = UINT64_MAX;
        CUDA_OK(cudaDeviceGetDefaultMemPool(&pool, gpu.cid()));
        CUDA_OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));

        msm_t<bucket_t, point_t, affine_t, scalar_t> msm(nullptr, count);
        // These views own nothing. Their type tells sppark that there is nothing to upload.
        const dev_ptr_t<affine_t> resident_points(points, count);
        const dev_ptr_t<scalar_t> resident_scalars(scalars, count);
        time_each(seconds, runs, [&] {
            const RustError status = msm.invoke(*sum, resident_points, count, resident_scalars, false);
            if (status.code != 0) {
                const std::string reason = status.message != nullptr ? status.message : "the MSM failed";
                free(status.message);
                throw std::runtime_error(reason);
            }
        });
    });
}

}  // extern "C"

#endif
