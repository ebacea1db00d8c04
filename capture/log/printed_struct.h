#pragma once
// sif prints a struct as `{ .name = value, .name = { ... }}`, in many printks that may each become a line. This puts
// the bytes back together, and tells the type by the names of the fields.

#include "log/form.h"

namespace rdmascope::logs {

class PrintedStruct {
public:
    explicit PrintedStruct(Reading& reading) : reading_(reading) {}

    /// The next lines may hold a struct.
    void expect(const Match& header);

    /// False if the text is no part of a struct.
    bool take(const Place& place, std::string_view text);

    bool is_open() const { return header_.has_value(); }
    void advance_to(std::uint64_t line);

private:
    void close();

    Reading& reading_;
    std::optional<Match> header_;
    std::uint64_t last_line_ = 0;
    std::vector<std::string> path_; ///< The member being printed, in each open brace.
    std::vector<std::pair<std::string, std::string>> fields_;
};

} // namespace rdmascope::logs
