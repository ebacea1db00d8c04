// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo capture_command() {
    return {};
}

} // namespace rdmascope
