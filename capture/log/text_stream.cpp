#include "log/text_stream.h"

#include <algorithm>
#include <cerrno>
#include <iconv.h>
#include <memory>

namespace rdmascope::logs {
namespace {

bool has_utf16_mark(Bytes head) {
    return as_text(head).starts_with("\xff\xfe") || as_text(head).starts_with("\xfe\xff");
}

std::size_t read_chars(Input& input, std::span<char> into) {
    return input.read({reinterpret_cast<std::uint8_t*>(into.data()), into.size()});
}

class Utf16Stream {
public:
    explicit Utf16Stream(Input& input) : input_(input), converter_(iconv_open("UTF-8", "UTF-16"), iconv_close) {}

    std::size_t read(std::span<char> into) {
        char* out = into.data();
        std::size_t room = into.size();
        while (room == into.size()) {
            const std::size_t kept = unconverted_.size();
            unconverted_.resize(std::max(kept, into.size() / 2));
            const std::size_t added = read_chars(input_, std::span(unconverted_).subspan(kept));
            unconverted_.resize(kept + added);
            char* in = unconverted_.data();
            std::size_t left = unconverted_.size();
            if (iconv(converter_.get(), &in, &left, &out, &room) == static_cast<std::size_t>(-1) && errno == EILSEQ)
                left -= 2; // Half a surrogate pair.
            if (added == 0 && left == unconverted_.size())
                break;
            unconverted_.erase(0, unconverted_.size() - left);
        }
        return into.size() - room;
    }

private:
    Input& input_;
    std::shared_ptr<void> converter_;
    std::string unconverted_;
};

} // namespace

bool is_text(Bytes head) {
    if (has_utf16_mark(head))
        return true;
    std::size_t plain = 0;
    std::size_t odd = 0;
    std::uint8_t previous = ' ';
    for (const std::uint8_t byte : head) {
        if (byte >= ' ' || (byte >= '\a' && byte <= '\r') || byte == '\x1b')
            ++plain;
        else if (byte != 0 || previous != 0)
            ++odd;
        previous = byte;
    }
    return plain > 0 && odd * 50 <= plain && !as_text(head).starts_with("SQLite format 3");
}

ReadText text_of(Input& input) {
    if (has_utf16_mark(input.head()))
        return [stream = Utf16Stream(input)](std::span<char> into) mutable { return stream.read(into); };
    const bool ends_lines_with_cr = as_text(input.head()).find('\n') == std::string_view::npos &&
                                    as_text(input.head()).find('\r') != std::string_view::npos;
    return [&input, ends_lines_with_cr](std::span<char> into) {
        const std::span<char> filled = into.first(read_chars(input, into));
        if (ends_lines_with_cr)
            std::replace(filled.begin(), filled.end(), '\r', '\n');
        return filled.size();
    };
}

ReadText text_of(std::string_view text) {
    return [text](std::span<char> into) mutable {
        const std::size_t count = text.copy(into.data(), into.size());
        text.remove_prefix(count);
        return count;
    };
}

} // namespace rdmascope::logs
