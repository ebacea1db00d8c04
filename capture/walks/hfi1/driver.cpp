// PLACEHOLDER
#include "walks/drivers.h"

namespace rdmascope {

Driver hfi1_driver() {
    return {"hfi1"};
}

} // namespace rdmascope
