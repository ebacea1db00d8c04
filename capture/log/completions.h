#pragma once
// One failed completion is often told several times over: the driver's words, its hex dump, and then the program that
// polled it. These become one row.

#include "log/form.h"
#include "model/completion.h"

#include <deque>
#include <unordered_set>

namespace rdmascope::logs {

/// Who tells of a completion. A row has each voice at most once, so that repeats stay rows of their own.
enum class Voice : std::uint8_t {
    dump = 1,
    driver = 2,
    driver_debug = 4,
    consumer = 8,
    other_line = 16, ///< The line without the status, in a message of two.
};

class Completions {
public:
    explicit Completions(Reading& reading) : reading_(reading) {}

    /// With `_follows` among its values, a match is the second line of its reporter's last message.
    void add(Completion row, const Match& match, Voice voice);

    /// A record, as its family reads it. `header` is the line that announced it.
    void add(const Record& entry, const Match& header);

    /// Notes a message, and says whether it is new.
    bool is_first_sight(const std::string& message);

    void advance_to(std::uint64_t line);

private:
    struct Entry {
        Completion row;
        Place place; ///< Of its latest voice.
        unsigned voices = 0;
        Text last_reporter;
    };

    enum class Kinship : std::uint8_t { none, likely, certain };
    static Kinship kinship(const Entry& earlier, const Entry& later, bool follows);
    void join(Entry later, bool follows);
    void hand_over_oldest();

    Reading& reading_;
    std::deque<Entry> open_;
    std::unordered_set<std::size_t> seen_;
};

/// What a match says of a completion. The status is `_status` as a verbs number, `_syndrome` as the adapter's, or
/// `_words`; the side follows from `operation` or `_side`.
Completion completion_in(const Match& match);

/// Handlers for forms.
void from_driver(const Match& match, Reading& reading);
void from_driver_debug(const Match& match, Reading& reading);
void from_consumer(const Match& match, Reading& reading);
void from_other_line(const Match& match, Reading& reading);

} // namespace rdmascope::logs
