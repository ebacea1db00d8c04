#pragma once
// Prose for a terminal, wrapped under a hanging label.

#include "cli/terminal.h"

namespace rdmascope {

/// The lines of "label text", painted and ready to print. Later lines start with `indent` spaces.
std::vector<std::string> paragraph(std::string_view label, Colour colour, std::string_view text, std::size_t indent);

void print_lines(const std::vector<std::string>& lines);

} // namespace rdmascope
