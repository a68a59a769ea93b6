#include "backend/cuda/kernels/g1_kernels.cu"
#include "backend/cuda/kernels/g2_kernels.cu"
#include "backend/cuda/kernels/point_ntt_kernels.cu"
#include "backend/cuda/kernels/scalar_kernels.cu"
