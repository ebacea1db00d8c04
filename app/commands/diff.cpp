// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo diff_command() {
    return {};
}

} // namespace rdmascope
