#include "family.h"

#include <array>

namespace rdmascope {

std::span<const Family> families() {
    static const std::array all{sif_family(), ehca_family(), hns_family(), hfi1_family(), mlx5_family()};
    return all;
}

const Family* find_family(std::string_view name) {
    for (const Family& family : families())
        if (name == family.name)
            return &family;
    return nullptr;
}

} // namespace rdmascope
