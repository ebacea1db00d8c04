// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo check_command() {
    return {};
}

} // namespace rdmascope
