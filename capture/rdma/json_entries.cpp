#include "rdma/json_entries.h"

#include "base/text.h"

#include <re2/re2.h>
#include <utility>

namespace rdmascope::rdma {
namespace {

constexpr std::size_t most_attributes = 4096;

} // namespace

bool JsonEntries::add_line(std::string_view line, std::uint64_t number) {
    static const RE2 new_listing(R"(^\[\s*\{\s*("ifindex"|"ifname"|$))", RE2::Latin1);
    static const RE2 between_objects(R"(^[\[\]},\s]*($|\{\s*($|")|"drv_))", RE2::Latin1);
    static const RE2 behind_prefix(R"re(^.*?(\{\s*"if(?:index|name)"))re", RE2::Latin1);
    line_ = number;
    if (!in_string_)
        remove_prefixes(line);
    if (objects_open_ > 0 && RE2::PartialMatch(line, new_listing))
        finish();
    if (objects_open_ == 0 && !RE2::PartialMatch(line, between_objects)) {
        re2::StringPiece start;
        if (!RE2::PartialMatch(line, behind_prefix, &start))
            return false;
        line.remove_prefix(static_cast<std::size_t>(start.data() - line.data()));
    }
    for (const char letter : line)
        in_string_ ? add_string_letter(letter) : add_letter(letter);
    return !line.empty();
}

/// Such as pdsh puts before each line. An object that another host's line interrupts ends there.
void JsonEntries::remove_prefixes(std::string_view& line) {
    constexpr std::size_t longest_prefixes = 256;
    logs::Line start{{}, std::string(line.substr(0, longest_prefixes))};
    logs::read_prefixes(start);
    line.remove_prefix(start.message);
    if (!logs::may_be_same_writer(writer_, start.place))
        finish();
    writer_ = start.place;
}

void JsonEntries::finish() {
    entry_.is_cut |= objects_open_ > 0;
    flush();
    *this = JsonEntries(visit_);
}

void JsonEntries::add_string_letter(char letter) {
    in_string_ = is_escaped_ || letter != '"';
    is_escaped_ = !is_escaped_ && letter == '\\';
    if (in_string_)
        *token_ += letter;
    else if (token_->find('\\') != std::string::npos)
        token_ = to_text(value_of(named_values(R"({"text": ")" + *token_ + R"("})"), "text"));
}

void JsonEntries::add_letter(char letter) {
    if (letter == '"') {
        token_ = "";
        in_string_ = true;
    } else if (std::string_view("{}[]:,").find(letter) != std::string_view::npos) {
        add_punctuation(letter);
    } else if (token_ || (letter != ' ' && letter != '\t')) {
        (token_ ? *token_ : token_.emplace()) += letter;
    }
}

void JsonEntries::add_punctuation(char letter) {
    Text token = std::exchange(token_, std::nullopt);
    if (token)
        token->erase(token->find_last_not_of(" \t") + 1);
    if (letter == ':')
        return begin_member(token.value_or(""));
    if (token && key_)
        add_value(*token);
    if (letter == '{' && objects_open_++ == 0)
        flush();
    if (letter == '}' && objects_open_ > 0)
        --objects_open_;
    if (letter == '[' && key_)
        ++lists_open_;
    if (letter == ']' && lists_open_ > 0)
        --lists_open_;
    if (lists_open_ == 0 || letter == '{')
        key_.reset();
}

void JsonEntries::begin_member(std::string name) {
    const bool is_identity = name == "ifindex" || name == "ifname";
    if ((is_identity && entry_.find(name)) || (name == "data" && entry_.data))
        flush();
    if (entry_.line == 0)
        entry_.line = line_;
    if (name == "data")
        entry_.data.emplace();
    key_ = std::move(name);
    lists_open_ = 0;
}

void JsonEntries::add_value(const std::string& value) {
    auto& attributes = entry_.attributes;
    if (key_ == "data") {
        const Number byte = parse_number(value);
        entry_.is_cut |= !byte || *byte > 0xff;
        if (!entry_.is_cut)
            entry_.data->push_back(static_cast<std::uint8_t>(*byte));
    } else if (lists_open_ > 0 && !attributes.empty() && attributes.back().first == key_) {
        attributes.back().second += ',' + value;
    } else if (attributes.size() < most_attributes) {
        attributes.emplace_back(*key_, value);
    } else {
        entry_.is_cut = true;
    }
}

void JsonEntries::flush() {
    const Entry entry = std::exchange(entry_, {});
    if (entry.line != 0)
        visit_(entry);
}

} // namespace rdmascope::rdma
