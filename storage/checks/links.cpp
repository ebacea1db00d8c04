// PLACEHOLDER
#include "checks/links.h"

namespace rdmascope {

class Joins {};
Links::Links(const Store&) {}
Links::~Links() = default;
std::vector<RowLink> Links::of(SnapshotId, RowId) {
    return {};
}

} // namespace rdmascope
