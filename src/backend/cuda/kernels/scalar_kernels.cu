// The kernels that work on scalars.
#include "backend/cuda/kernels/msm.hpp"
#include "backend/cuda/kernels/ntt.hpp"
#include "backend/cuda/kernels/rows.hpp"
#include "backend/cuda/runtime/launcher.cuh"

namespace cuzk::cuda {

template struct Launcher<gpu::EvaluateRows>;
template struct Launcher<gpu::ExpandDeferred>;
template struct Launcher<gpu::EmptyRows>;
template struct Launcher<gpu::NttPass<false>>;
template struct Launcher<gpu::NttPass<true>>;
template struct Launcher<gpu::MultiplyPointwise>;
template struct Launcher<gpu::WeighByDegree>;
template struct Launcher<gpu::FinishQuotient>;
template struct Launcher<gpu::SignScalars>;
template struct Launcher<gpu::ListDigits>;
template struct Launcher<gpu::ListPatterns>;

}  // namespace cuzk::cuda
