#include "server/line_writer.hpp"

#include <unistd.h>

#include <thread>
#include <utility>

namespace cuzk::server {
namespace {

constexpr std::chrono::milliseconds patience(200);
constexpr size_t most_waiting = 4096;

void write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) return;  // A full disk or a closed pipe: there is nowhere to say so.
        if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
    }
}

}  // namespace

LineWriter& LineWriter::start(int descriptor) {
    auto* writer = new LineWriter(descriptor);
    std::thread(&LineWriter::run, writer).detach();
    return *writer;
}

void LineWriter::write(std::string line) {
    std::unique_lock lock(mutex_);
    if (waiting_.size() >= most_waiting) {
        ++lost_;
        return;
    }
    if (lost_ != 0) line.insert(0, std::to_string(std::exchange(lost_, 0)) + " log lines were lost\n");
    waiting_.push_back(std::move(line));
    changed_.notify_all();
    const uint64_t number = written_ + waiting_.size();
    if (!stalled_ && !changed_.wait_for(lock, patience, [&] { return written_ >= number; })) stalled_ = true;
}

void LineWriter::run() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [&] { return !waiting_.empty(); });
        const std::string line = std::move(waiting_.front());
        lock.unlock();
        write_all(descriptor_, line);
        lock.lock();
        waiting_.pop_front();
        ++written_;
        if (waiting_.empty()) stalled_ = false;
        changed_.notify_all();
    }
}

}  // namespace cuzk::server
