#pragma once

#include <cstddef>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace cuzk::cuda {

/// Hands out a block of card memory from front to back. An arena is passed by value, so what a function takes is free
/// again when the function returns. That is safe because all kernels of a task run in one stream.
class Arena {
public:
    Arena(std::byte* memory, size_t bytes) : next_(memory), left_(bytes) {}

    /// Returns how much of an arena `take` uses for an array of this size.
    static constexpr size_t padded(size_t bytes) { return divide_up(bytes, 256) * 256; }

    size_t left() const { return left_; }

    template <class T>
    T* take(size_t count) {
        const size_t bytes = padded(count * sizeof(T));
        invariant(bytes <= left_, "work stays within the memory that was planned");
        left_ -= bytes;
        next_ += bytes;
        return reinterpret_cast<T*>(next_ - bytes);
    }

    /// Takes `bytes` as a separate arena, for work that runs at the same time as this arena's.
    Arena split_off(size_t bytes) { return {take<std::byte>(bytes), bytes}; }

private:
    std::byte* next_;
    size_t left_;
};

}  // namespace cuzk::cuda
