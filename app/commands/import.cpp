// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo import_command() {
    return {};
}

} // namespace rdmascope
