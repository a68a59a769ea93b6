// One budget for host memory. Each class of job has a share for its queue and a share for its work, which nothing
// else may take, so that sealing cannot crowd out a PoSt and a full queue cannot crowd out the work that empties it.
// Keys have the rest.
#pragma once

#include "engine/status.hpp"

namespace cuzk::engine {

enum class Account : uint8_t {
    sealing_queue,
    sealing_work,
    window_queue,
    window_work,
    winning_queue,
    winning_work,
    keys,
};

Account queue_account(filecoin::ProofKind kind);
Account work_account(filecoin::ProofKind kind);

/// Bytes that return to their account when this is destroyed. The budget must outlive it.
class Reservation {
public:
    Reservation() = default;
    Reservation(Reservation&& other) noexcept { swap(other); }
    Reservation& operator=(Reservation other) noexcept {
        swap(other);
        return *this;
    }
    ~Reservation() { resize(0); }

    uint64_t bytes() const { return bytes_; }
    /// Corrects an estimate, whether or not the truth fits.
    void resize(uint64_t bytes);

private:
    friend class Budget;
    void swap(Reservation& other) noexcept;

    uint64_t* used_ = nullptr;
    uint64_t bytes_ = 0;
};

/// Not thread-safe, and neither are its reservations.
class Budget {
public:
    explicit Budget(uint64_t total);
    Budget(const Budget&) = delete;
    Budget& operator=(const Budget&) = delete;

    uint64_t used(Account account) const { return used_[static_cast<size_t>(account)]; }
    /// The most that could be taken now. An empty account may exceed its share, with one item, while keys leave room.
    uint64_t room(Account account) const;
    bool fits(Account account, uint64_t bytes) const { return bytes <= room(account); }
    /// The most that keys can ever have.
    uint64_t key_capacity() const;

    /// The bytes must fit.
    Reservation take(Account account, uint64_t bytes);

    /// For messages: "needs 2.0 GiB, but ...".
    std::string complaint(Account account, uint64_t bytes) const;
    MemoryReport report() const;

private:
    static constexpr size_t accounts = static_cast<size_t>(Account::keys) + 1;

    uint64_t total_;
    std::array<uint64_t, accounts> shares_;
    std::array<uint64_t, accounts> used_{};
};

}  // namespace cuzk::engine
