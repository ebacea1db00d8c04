// PLACEHOLDER
#include "walks/drivers.h"

namespace rdmascope {

Driver ehca_driver() {
    return {"ehca"};
}

} // namespace rdmascope
