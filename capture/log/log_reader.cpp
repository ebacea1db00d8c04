// PLACEHOLDER
#include "log/log_reader.h"

namespace rdmascope {

void read_log_text(const std::string&, std::string_view, Sink&) {}

} // namespace rdmascope
