// PLACEHOLDER
#include "walks/drivers.h"

namespace rdmascope {

Driver mlx5_driver() {
    return {"mlx5"};
}

} // namespace rdmascope
