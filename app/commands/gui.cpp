// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo gui_command() {
    return {};
}

} // namespace rdmascope
