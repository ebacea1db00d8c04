// PLACEHOLDER
#include "walks/drivers.h"

namespace rdmascope {

Driver rxe_driver() {
    return {"rxe"};
}

} // namespace rdmascope
