// PLACEHOLDER
#include "walks/drivers.h"

namespace rdmascope {

Driver sif_driver() {
    return {"sif"};
}

} // namespace rdmascope
