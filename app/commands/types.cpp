// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo types_command() {
    return {};
}

} // namespace rdmascope
