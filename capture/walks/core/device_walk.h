#pragma once
// One device under resource tracking: its own row, its ports, and each object that it lists.

#include "walks/walk.h"

namespace rdmascope {

void walk_device(const Walk& walk, const Object& ib_device);

} // namespace rdmascope
