// PLACEHOLDER
#include "importers.h"

namespace rdmascope {

Importer pcap_importer() {
    return {"pcap", [](Bytes) { return false; }, nullptr};
}

} // namespace rdmascope
