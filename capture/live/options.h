#pragma once
// What a live capture is asked to read.

#include "model/row.h"

namespace rdmascope {

struct CaptureOptions {
    Text device;
    Number pid;
    Number qpn;
    bool no_rings = false;    ///< Leave kernel memory alone.
    bool no_firmware = false; ///< Read nothing that makes a driver ask its adapter.
    bool trace = false;
    std::vector<std::string> types; ///< Debug info, for a kernel without BTF.
    std::string root;               ///< Where the host's /sys, /proc and /dev are, if not at the top.
};

} // namespace rdmascope
