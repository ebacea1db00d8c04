#include "rdma/text_entries.h"

#include "base/text.h"

#include <algorithm>
#include <re2/re2.h>
#include <utility>

namespace rdmascope::rdma {
namespace {

constexpr std::size_t longest_entry = 1 << 16;

const std::string keys =
    "(?:lqpn|rqpn|type|state|rq-psn|sq-psn|path-mig-state|pdn|pid|comm|cqn|cqe|users|poll-ctx|ctxn|"
    "adaptive-moderation|mrn|rkey|lkey|iova|mrlen|local_dma_lkey|unsafe_global_rkey|srqn|cm-idn|"
    "ps|qp-type|src-addr|dst-addr|physical_state|netdev|netdev_index|lid|sm_lid|lmc|node_type|"
    "fw|node_guid|sys_image_guid|protocol|caps:|LQPN:|drv_\\w+)";

/// The device, then the rest. Old releases number their links, and put a colon after every name.
const RE2& entry_start() {
    static const RE2 pattern(
        R"((?m)(?:^|\s)(?:(?:link|dev) +([\w.-]+(?:/(?:\d+|-))?)|\d+(?:/\d+)?: ([\w.-]+(?:/\d+)?):) +)"
        R"(((?:(?:lqpn|cqn|mrn|pdn|ctxn|srqn|cm-idn|cntn) \d|pd \d+ cq \d|node_type \w|subnet_prefix \w|cqe \d+ users|)"
        R"(state \w+ +(?:physical_state|ps) |\w+_\w+ \d+ +\w+_\w+ \d+ +\w+_\w+ \d|\d{30}).*))",
        RE2::Latin1);
    return pattern;
}

const RE2& dump_start() {
    static const RE2 pattern(R"((?mi)^(?:Segment Data:|(?:data:\s*)?(?:0x0004fffe|00 04 ff fe)\b))", RE2::Latin1);
    return pattern;
}

bool is_key(std::string_view word) {
    static const RE2 key(keys, RE2::Latin1);
    return RE2::FullMatch(word, key);
}

/// A list in angle brackets is one word.
std::vector<std::string> words_of(std::string_view text) {
    static const RE2 word(R"(\s*(?:<([^<>]*)>|(\S+)))", RE2::Latin1);
    std::vector<std::string> words;
    re2::StringPiece rest = text;
    for (std::string list, plain; RE2::Consume(&rest, word, &list, &plain);) {
        std::erase(list, ' ');
        words.push_back(list + plain);
    }
    return words;
}

void add_attributes(const std::vector<std::string>& words, Entry& entry) {
    const auto follows_comm = [](std::string_view word) { return word.ends_with("-addr") || word.starts_with("drv_"); };
    std::size_t at = 0;
    while (at + 1 < words.size()) {
        std::string name = words[at].substr(0, words[at].find(':'));
        std::string value = words[at + 1];
        at += 2;
        // A process may have spaces in its name, and a kernel module has brackets around it.
        while (name == "comm" && !entry.find("cntn") && at < words.size() && !follows_comm(words[at]))
            value += ' ' + words[at++];
        if (name == "comm" && value.starts_with('[') && value.ends_with(']'))
            value = value.substr(1, value.size() - 2);
        if (name == "adaptive-moderation")
            value = value == "on" ? "true" : "false";
        entry.attributes.emplace_back(name == "LQPN" ? "lqpn" : std::move(name), std::move(value));
    }
    if (words.size() == 1 && words[0].size() >= 30)
        return void(entry.attributes.emplace_back("data", words[0]));
    // Every resource ends with its owner. Without that, the last value may have lost digits.
    const bool lacks_owner = !entry.find("comm") && !entry.find("cntn") &&
                             (entry.find("lqpn") || entry.find("cqn") || entry.find("mrn") || entry.find("pdn"));
    entry.is_cut = at < words.size() || lacks_owner;
    if (at == words.size() && lacks_owner && !entry.attributes.empty())
        entry.attributes.pop_back();
}

} // namespace

bool has_text_entry(std::string_view text) {
    return RE2::PartialMatch(text, entry_start()) || RE2::PartialMatch(text, dump_start());
}

bool TextEntries::add_line(std::string_view line, std::uint64_t number) {
    std::string named;
    std::string numbered;
    if (std::string rest; RE2::PartialMatch(line, entry_start(), &named, &numbered, &rest)) {
        finish();
        entry_.line = number;
        entry_.attributes.emplace_back("ifname", named + numbered);
        words_ = rest.substr(0, longest_entry);
        return true;
    }
    if (entry_.line != 0 && (entry_.data ? continue_dump(line) : continue_listing(line)))
        return true;
    finish();
    if (!RE2::PartialMatch(line, dump_start()))
        return false;
    entry_.line = number;
    entry_.data.emplace();
    return continue_dump(line);
}

/// `rdma -p` and `-d` go on in a new line; mail wraps between words, and a terminal anywhere.
bool TextEntries::continue_listing(std::string_view line) {
    static const RE2 counters(R"((\d+ *)?(\w+ \d+ *)*(\w+_\w+)?)", RE2::Latin1);
    if (line.empty() || words_.size() + line.size() > longest_entry)
        return line.empty();
    const std::vector<std::string> before = words_of(words_);
    const std::vector<std::string> words = words_of(line);
    const bool in_list = words_.find('<') != std::string::npos && words_.find('>') == std::string::npos;
    const bool has_counters = words_.find("cntn ") != std::string::npos || !is_key(before.front());
    const bool awaits_value = before.size() % 2 == 1 && is_key(before.back());
    const bool goes_on = !words.empty() && is_key(words[0]) && words.size() <= 64;
    if (in_list || goes_on || awaits_value || (has_counters && RE2::FullMatch(line, counters))) {
        words_.append(1, ' ').append(line);
        return true;
    }
    const bool ends_value = words.size() > 2 && is_key(words[1]) && words_.find(" comm ") == std::string::npos;
    if (!ends_value && (words.empty() || !is_key(before.back() + words[0])))
        return false;
    words_.append(line);
    return true;
}

bool TextEntries::continue_dump(std::string_view line) {
    static const RE2 framing(R"(-*|Segment (Type|Size|Data):.*|data:)", RE2::Latin1);
    static const RE2 row(R"((?:data:\s*)?((?:0x[[:xdigit:]]{8}\s*)+|(?:[[:xdigit:]]{2}\b\s*)+))", RE2::Latin1);
    std::string numbers;
    if (!RE2::FullMatch(line, row, &numbers))
        return RE2::FullMatch(line, framing);
    for (const std::string& word : words_of(numbers))
        append_uint(*entry_.data, parse_hex(word).value_or(0), word.size() == 2 ? 1 : 4, ByteOrder::big);
    return true;
}

void TextEntries::finish() {
    Entry entry = std::exchange(entry_, {});
    if (entry.line == 0)
        return;
    add_attributes(words_of(std::exchange(words_, {})), entry);
    visit_(entry);
}

} // namespace rdmascope::rdma
