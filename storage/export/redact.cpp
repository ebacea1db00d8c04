// PLACEHOLDER
#include "export/redact.h"

namespace rdmascope {

std::vector<SnapshotId> copy_redacted(const Store&, const std::vector<SnapshotId>&, StoreWriter&) {
    throw Failure("redaction is not written yet");
}

} // namespace rdmascope
