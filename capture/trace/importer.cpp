// PLACEHOLDER
#include "importers.h"

namespace rdmascope {

Importer trace_importer() {
    return {"trace", [](Bytes) { return false; }, nullptr};
}

} // namespace rdmascope
