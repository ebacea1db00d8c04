#include "input/whole.h"

#include "base/error.h"

#include <fmt/core.h>

namespace rdmascope {

std::string read_whole(Input& input, std::size_t most) {
    std::string text;
    Buffer chunk(std::size_t{1} << 16);
    while (const std::size_t size = input.read(chunk)) {
        if (text.size() + size > most)
            throw Error(ProblemKind::unsupported, fmt::format("it is larger than {} MiB; split it", most >> 20));
        text.append(as_text(Bytes(chunk).first(size)));
    }
    return text;
}

} // namespace rdmascope
