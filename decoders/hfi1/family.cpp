// PLACEHOLDER
#include "family.h"

namespace rdmascope {

Family hfi1_family() {
    return {"hfi1"};
}

} // namespace rdmascope
