// PLACEHOLDER
#include "family.h"

namespace rdmascope {

Family ehca_family() {
    return {"ehca"};
}

} // namespace rdmascope
