// PLACEHOLDER
#include "importers.h"

namespace rdmascope {

Importer dump_importer() {
    return {"dump", [](Bytes) { return false; }, nullptr};
}

} // namespace rdmascope
