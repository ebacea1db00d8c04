// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo query_command() {
    return {};
}

} // namespace rdmascope
