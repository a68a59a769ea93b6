#include "server/rpc/request_file.hpp"

#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "server/rpc/messages.hpp"
#include "server/text.hpp"

namespace cuzk::rpc {

namespace json = google::protobuf::util;

engine::Submission read_request(const std::filesystem::path& path) {
    // Base64 takes a third more than the message.
    const std::string text = read_file(path, filecoin::request_limit * 3 / 2);
    try {
        v1::SubmitProofRequest message;
        const absl::Status status = json::JsonStringToMessage(server::without_bom(text), &message);
        // The parser may repeat a whole value.
        constexpr size_t longest_reason = 300;
        if (!status.ok()) throw InputError(std::string(status.message().substr(0, longest_reason)));
        return from_message(std::move(message));
    } catch (const InputError& error) {
        throw InputError(fmt::format("{} is not a request: {}", path.string(), error.what()));
    }
}

std::string request_to_json(engine::Submission submission) {
    json::JsonPrintOptions options;
    options.add_whitespace = true;
    options.preserve_proto_field_names = true;
    std::string text;
    const absl::Status status = json::MessageToJsonString(to_message(std::move(submission)), &text, options);
    invariant(status.ok(), "every request has a JSON form");
    return text;
}

}  // namespace cuzk::rpc
