// PLACEHOLDER
#include "memory/debug_info.h"

namespace rdmascope {

bool add_debug_info(Kernel&, const std::vector<std::string>&) {
    return false;
}

} // namespace rdmascope
