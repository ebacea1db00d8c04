#pragma once
// The state of one log while it is read: what forms' handlers work with. All of it is bounded.

#include "log/completions.h"
#include "log/dumps.h"
#include "log/printed_struct.h"
#include "model/sink.h"

#include <map>

namespace rdmascope::logs {

class Reading {
public:
    Reading(std::string name, Sink& sink) : name_(std::move(name)), sink_(sink) {}

    const std::string& name() const { return name_; }
    Completions& completions() { return completions_; }
    Dumps& dumps() { return dumps_; }
    PrintedStruct& printed_struct() { return printed_struct_; }

    /// Gives the row the match's place and values, but keeps what it already has.
    void fill(Row& row, const Match& match) const;

    /// Numbers the row, and hands it over.
    void add(Row& row);

    /// Keeps a row open for the lines that follow, in place of any of that name, host and device.
    template <class RowType>
    RowType& hold(const char* name, const Match& match) {
        return static_cast<RowType&>(hold(name, match, std::make_unique<RowType>()));
    }
    template <class RowType>
    RowType* held(const char* name, const Match& match) {
        return dynamic_cast<RowType*>(find_held(name, match));
    }
    /// Holds a name with no row.
    void mark(const char* name, const Place& place);
    bool holds(std::string_view name) const;

    void problem(ProblemKind kind, std::uint64_t line, const std::string& message);

    /// Whether the next line is wanted even if it has no cue.
    bool is_waiting() const { return !held_.empty() || dumps_.is_waiting() || printed_struct_.is_open(); }

    /// Hands over what is too far behind this line to grow.
    void advance_to(std::uint64_t line);
    void finish();

private:
    struct Held {
        std::string_view name;
        Place place; ///< Of the last line that added to it.
        Text device;
        std::unique_ptr<Row> row;
    };

    Row& hold(const char* name, const Match& match, std::unique_ptr<Row> row);
    Row* find_held(const char* name, const Match& match);
    void release(const std::function<bool(const Held&)>& is_due);

    std::string name_;
    Sink& sink_;
    Completions completions_{*this};
    Dumps dumps_{*this};
    PrintedStruct printed_struct_{*this};
    std::vector<Held> held_;
    std::map<const Table*, std::int64_t> counts_;
    std::uint64_t problems_ = 0;
};

/// The handler for a form that is one row.
template <class RowType>
void as_row(const Match& match, Reading& reading) {
    RowType row;
    reading.fill(row, match);
    reading.add(row);
}

void as_event(const Match& match, Reading& reading);

/// The handler for a form that is worth only its line in `log_lines`.
inline void as_line(const Match& /*match*/, Reading& /*reading*/) {}

/// A record as its family maps it onto the neutral model; as a `BareRecord` if it does not.
std::unique_ptr<Row> neutral_row(const Record& record);

} // namespace rdmascope::logs
