// PLACEHOLDER
#include "export/html.h"

namespace rdmascope {

std::string html_report(const Store&, const std::vector<SnapshotId>&) {
    throw Failure("the HTML report is not written yet");
}

} // namespace rdmascope
