#pragma once
// Each driver's walk, from the folder of its name.

#include "walks/walk.h"

namespace rdmascope {

Driver sif_driver();
Driver ehca_driver();
Driver hns_driver();
Driver hfi1_driver();
Driver mlx5_driver();
Driver rxe_driver();

} // namespace rdmascope
