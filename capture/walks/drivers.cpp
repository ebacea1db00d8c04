#include "walks/drivers.h"

#include <array>

namespace rdmascope {

std::span<const Driver> drivers() {
    static const std::array all{sif_driver(), ehca_driver(), hns_driver(), hfi1_driver(), mlx5_driver(), rxe_driver()};
    return all;
}

} // namespace rdmascope
