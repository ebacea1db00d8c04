// PLACEHOLDER
#include "walks/drivers.h"

namespace rdmascope {

Driver hns_driver() {
    return {"hns"};
}

} // namespace rdmascope
