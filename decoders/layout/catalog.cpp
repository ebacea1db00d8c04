// PLACEHOLDER
#include "layout/catalog.h"

namespace rdmascope {

void add_layouts(const std::string&, std::string_view) {}

} // namespace rdmascope
