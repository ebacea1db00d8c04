// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo merge_command() {
    return {};
}

} // namespace rdmascope
