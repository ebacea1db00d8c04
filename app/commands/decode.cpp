// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo decode_command() {
    return {};
}

} // namespace rdmascope
