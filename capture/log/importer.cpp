// PLACEHOLDER
#include "importers.h"

namespace rdmascope {

Importer log_importer() {
    return {"log", [](Bytes) { return false; }, nullptr};
}

} // namespace rdmascope
