// PLACEHOLDER
#include "family.h"

namespace rdmascope {

Family mlx5_family() {
    return {"mlx5"};
}

} // namespace rdmascope
