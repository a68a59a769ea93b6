#include "server/line_writer.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

namespace cuzk::server {
namespace {

TEST(LineWriter, GoesOnWhileNobodyReadsAndThenCountsWhatWasLost) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    LineWriter& writer = LineWriter::start(ends[1]);
    const std::string line = std::string(999, 'x') + '\n';
    constexpr size_t lines = 5000;  // More than the pipe and the writer hold.
    for (size_t i = 0; i < lines; ++i) writer.write(line);

    std::string text;
    const auto read_until = [&](const auto& done) {
        std::string block(1 << 16, '\0');
        while (!done()) text.append(block, 0, read(ends[0], block.data(), block.size()));
    };
    read_until([&] { return text.size() > 2000 * line.size(); });
    writer.write("last\n");
    read_until([&] { return text.ends_with("last\n"); });
    const size_t kept = text.size() / line.size();
    EXPECT_EQ(text.substr(kept * line.size()), std::to_string(lines - kept) + " log lines were lost\nlast\n");
}

}  // namespace
}  // namespace cuzk::server
