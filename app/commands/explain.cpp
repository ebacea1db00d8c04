// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo explain_command() {
    return {};
}

} // namespace rdmascope
