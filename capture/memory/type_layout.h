#pragma once
// A kernel's struct as a Layout, so that it is stored, shown and compared like a hardware one.

#include "memory/types.h"

namespace rdmascope {

/// `only` holds dotted paths of members; those that this kernel lacks are left out. Empty means all.
/// A '~' before a path says that the member changes all the time on a healthy host.
LayoutPtr layout_of_type(const Type& type, const std::string& family, const std::vector<std::string>& only,
                         ByteOrder order);

} // namespace rdmascope
