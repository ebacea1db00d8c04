// PLACEHOLDER
#include "importers.h"

namespace rdmascope {

Importer rdma_importer() {
    return {"rdma", [](Bytes) { return false; }, nullptr};
}

} // namespace rdmascope
