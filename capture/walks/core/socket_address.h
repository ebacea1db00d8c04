#pragma once
// A kernel's sockaddr_storage, from memory or from netlink.

#include "model/row.h"

namespace rdmascope {

/// "192.0.2.1:7174", "[fe80::1]:7174", or a bare GID. Nothing for an address that is unset or of another family.
Text socket_address_text(Bytes address, ByteOrder order);

} // namespace rdmascope
