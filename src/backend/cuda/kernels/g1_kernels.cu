// The kernels that work on points of G1.
#include "backend/cuda/kernels/generator.hpp"
#include "backend/cuda/kernels/msm.hpp"
#include "backend/cuda/runtime/launcher.cuh"

namespace cuzk::cuda {

template struct Launcher<gpu::AddRuns<gpu::Fp, gpu::KeyTerms<gpu::Fp>>>;
template struct Launcher<gpu::AddRuns<gpu::Fp, const gpu::Xyzz<gpu::Fp>*>>;
template struct Launcher<gpu::ReduceBuckets<gpu::Fp>>;
template struct Launcher<gpu::MultiplyGenerator<gpu::Fp>>;
template struct Launcher<gpu::MakeAffine<gpu::Fp>>;

}  // namespace cuzk::cuda
