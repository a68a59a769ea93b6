// Stands in for the backend when CUZK_CUDA is off.
#include "backend/cuda/backend.hpp"
#include "base/error.hpp"

namespace cuzk::cuda {
namespace {

[[noreturn]] void refuse() { throw DeviceError("this cuzk was built without CUDA"); }

}  // namespace

int card_count() { refuse(); }

std::unique_ptr<groth16::Backend> open_backend(const Options& /*options*/) { refuse(); }

}  // namespace cuzk::cuda
