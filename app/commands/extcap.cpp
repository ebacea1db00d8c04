// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo extcap_command() {
    return {};
}

} // namespace rdmascope
