// The points of a sum, and how they reach the kernels a chunk at a time.
#pragma once

#include <functional>

#include "backend/cuda/feed/point_reader.hpp"
#include "backend/cuda/kernels/bucket_lists.hpp"

namespace cuzk::cuda {

/// The points of a sum, and the slots of the witness that they belong to. The slots are all bits or all fields.
struct Bases {
    /// Says that the points come from this portion of a list, and are those of the sum's kind in it.
    void take_from(const Portion& portion);
    /// Returns the points of the sum, as runs of ranks among the members.
    std::vector<KindOrder::Ranks> runs() const;
    size_t count() const;
    bool is_streamed() const { return inflow.has_value(); }

    size_t slots;
    bool of_fields = true;
    // The set of slots that have a point, on the host and on the card. Both are null if every slot has one.
    const r1cs::Subset* members = nullptr;
    const gpu::SubsetWord* members_on_card = nullptr;

    const std::byte* resident = nullptr;  ///< Where the points lie on the card, unless they are streamed.
    std::optional<Inflow> inflow{};       ///< Where they are streamed from.
    /// A streamed list may mix these points with those of the other kind, which are then stored here as they pass.
    std::byte* aside = nullptr;
    std::optional<std::vector<KindOrder::Ranks>> narrowed{};  ///< Unset if the sum has the points of all members.
    groth16::Encoding encoding = groth16::Encoding::native;   ///< That of the list from which they are decoded.
};

/// Returns what `Chunks` takes from the arena, for chunks of at most so many points.
inline size_t chunk_buffer_bytes(size_t points, size_t point_bytes, bool streamed) {
    return streamed ? point_reader_bytes(points, point_bytes) + Arena::padded(points * point_bytes) : 0;
}

/// Goes once through the points of a sum. If they are streamed, the next are uploaded during the work on the current
/// ones.
template <class F>
class Chunks {
public:
    using CardPoint = gpu::Affine<OnCard<F>>;
    using Use = std::function<void(const gpu::Chunk&, const CardPoint* points)>;

    Chunks(Work& work, Arena& arena, const Bases& bases, PieceSizes sizes);

    bool is_done() const { return next_ == (reader_ ? reader_->pieces().size() : resident_chunks_.size()); }
    /// Calls `use` for each chunk of the next piece. The points stay on the card for all kernels that `use` queues.
    void use_next(const Use& use);

private:
    void decode_next(const Use& use);

    const Bases& bases_;
    size_t next_ = 0;
    std::vector<KindOrder::Ranks> resident_chunks_;
    std::optional<PointReader<F>> reader_;  // Empty unless points are streamed.
    CardPoint* decoded_ = nullptr;
};

}  // namespace cuzk::cuda
