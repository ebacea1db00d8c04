// PLACEHOLDER
#include "family.h"

namespace rdmascope {

Family hns_family() {
    return {"hns"};
}

} // namespace rdmascope
