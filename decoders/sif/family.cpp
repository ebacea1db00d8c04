// PLACEHOLDER
#include "family.h"

namespace rdmascope {

Family sif_family() {
    return {"sif"};
}

} // namespace rdmascope
