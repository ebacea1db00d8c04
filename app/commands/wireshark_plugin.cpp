// PLACEHOLDER
#include "commands/commands.h"

namespace rdmascope {

CommandInfo wireshark_plugin_command() {
    return {};
}

} // namespace rdmascope
