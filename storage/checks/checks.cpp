// PLACEHOLDER
#include "checks/checks.h"

namespace rdmascope {

void run_checks(StoreWriter&, SnapshotId) {}

} // namespace rdmascope
