#include "memory/types.h"

namespace rdmascope {

const Member* Type::member(std::string_view member_name) const {
    for (const Member& candidate : members)
        if (candidate.name == member_name)
            return &candidate;
    return nullptr;
}

} // namespace rdmascope
