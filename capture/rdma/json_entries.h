#pragma once
// Entries out of `rdma -j` and `devlink -j`. No JSON library will do: some releases print unbalanced braces, objects
// without a key and bare hex, and what comes before a cut is still worth having.

#include "log/line.h"
#include "rdma/entry.h"

namespace rdmascope::rdma {

class JsonEntries {
public:
    explicit JsonEntries(EntryVisitor visit) : visit_(std::move(visit)) {}

    /// False if the line is no part of such JSON. Line ends mean nothing, so a line may be wrapped anywhere.
    bool add_line(std::string_view line, std::uint64_t number);
    void finish();

private:
    void remove_prefixes(std::string_view& line);
    void add_letter(char letter);
    void add_string_letter(char letter);
    void add_punctuation(char letter);
    void add_value(const std::string& value);
    void begin_member(std::string name);
    void flush();

    EntryVisitor visit_;
    logs::Place writer_;
    Entry entry_;
    std::uint64_t line_ = 0;
    std::size_t objects_open_ = 0;
    std::size_t lists_open_ = 0; ///< Within the current member.
    Text key_;
    Text token_;
    bool in_string_ = false;
    bool is_escaped_ = false;
};

} // namespace rdmascope::rdma
