#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>

namespace cuzk::server {

/// Writes lines to a descriptor without letting a stalled reader hold up those who write them. Normally a line has been
/// written when `write` returns. During a stall lines are kept, up to a limit, and the rest are counted.
class LineWriter {
public:
    /// A write that is blocked cannot be interrupted, so the writer and its thread last as long as the process.
    static LineWriter& start(int descriptor);

    void write(std::string line);

private:
    explicit LineWriter(int descriptor) : descriptor_(descriptor) {}
    [[noreturn]] void run();

    int descriptor_;
    std::mutex mutex_;  // Guards all below.
    std::condition_variable changed_;
    std::deque<std::string> waiting_;  // The first is being written.
    uint64_t written_ = 0;
    uint64_t lost_ = 0;
    bool stalled_ = false;
};

}  // namespace cuzk::server
