// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo list_command() {
    return {};
}

} // namespace rdmascope
