// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo export_command() {
    return {};
}

} // namespace rdmascope
