#pragma once
// Undoes what terminals, mail, web pages and log collectors do to the characters of a line.

#include <string>
#include <string_view>

namespace rdmascope::logs {

/// Whether quoted-printable mail broke the line here, with a final '='.
bool has_soft_break(std::string_view text);

/// Decodes quoted-printable, JSON records, escapes, colour codes and markup. The result may hold line feeds.
std::string cleaned(std::string text, bool was_soft_broken);

/// Without white space and quotation marks of mail or Markdown around it.
std::string_view unquoted(std::string_view text);

} // namespace rdmascope::logs
