// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo batch_command() {
    return {};
}

} // namespace rdmascope
