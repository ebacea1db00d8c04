#pragma once
// One object as `rdma` printed it, in JSON or as text: named values that are not yet interpreted.

#include "model/sink.h"

#include <functional>

namespace rdmascope::rdma {

struct Entry {
    std::uint64_t line = 0;
    /// By the JSON's names. Lists are joined with commas.
    std::vector<std::pair<std::string, std::string>> attributes;
    Blob data;           ///< Raw bytes, from `-r` or a resource dump.
    bool is_cut = false; ///< Its end is missing.

    Text find(std::string_view name) const {
        for (const auto& [key, value] : attributes)
            if (key == name)
                return value;
        return std::nullopt;
    }
};

using EntryVisitor = std::function<void(const Entry&)>;

} // namespace rdmascope::rdma
