// The kernels that work on points of G2.
#include "backend/cuda/kernels/generator.hpp"
#include "backend/cuda/kernels/msm.hpp"
#include "backend/cuda/runtime/launcher.cuh"

namespace cuzk::cuda {

template struct Launcher<gpu::AddRuns<gpu::Fp2, gpu::KeyTerms<gpu::Fp2>>>;
template struct Launcher<gpu::AddRuns<gpu::Fp2, const gpu::Xyzz<gpu::Fp2>*>>;
template struct Launcher<gpu::ReduceBuckets<gpu::Fp2>>;
template struct Launcher<gpu::MultiplyGenerator<gpu::Fp2>>;
template struct Launcher<gpu::MakeAffine<gpu::Fp2>>;

}  // namespace cuzk::cuda
