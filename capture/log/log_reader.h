#pragma once
// Reads logs: a file, or text that is already in memory, such as a crash dump's or a live kernel's own log.

#include "input/input.h"
#include "model/sink.h"

namespace rdmascope {

/// Hands over the completions, events and other rows that the text holds, but no `log_lines`: the caller has those.
void read_log_text(const std::string& name, std::string_view text, Sink& sink);

/// The same, with a `log_lines` row for each message that it knows.
void read_log(Input& input, Sink& sink);

} // namespace rdmascope
