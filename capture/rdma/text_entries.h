#pragma once
// Entries out of what `rdma` prints as text, and out of resource dumps as mstresourcedump and devlink print them.

#include "rdma/entry.h"

namespace rdmascope::rdma {

/// Whether any line of `text` starts an entry.
bool has_text_entry(std::string_view text);

class TextEntries {
public:
    explicit TextEntries(EntryVisitor visit) : visit_(std::move(visit)) {}

    /// False if the line is something else.
    bool add_line(std::string_view line, std::uint64_t number);
    void finish();

private:
    bool continue_listing(std::string_view line);
    bool continue_dump(std::string_view line);
    void glue(std::string_view rest);
    void note_width(std::string_view line);

    EntryVisitor visit_;
    Entry entry_;
    std::string words_;     ///< Of the open entry, after its device.
    std::string lone_word_; ///< On a line of its own after the entry: the end of its last value, or a remark.
    std::size_t last_width_ = 0;
    std::size_t widest_ = 0;
    std::size_t terminal_width_ = 0; ///< Known once a word was broken.
};

} // namespace rdmascope::rdma
