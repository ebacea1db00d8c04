// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo show_command() {
    return {};
}

} // namespace rdmascope
