#include "temporary_folder.h"

#include "base/error.h"

#include <cstring>
#include <filesystem>
#include <fmt/core.h>

namespace rdmascope {

TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "rdmascope-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr)
        throw Failure(
            fmt::format("cannot make {}: {}. Set TMPDIR to a folder with room.", path_, std::strerror(errno)));
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::file(std::string_view name) const {
    return fmt::format("{}/{}", path_, name);
}

} // namespace rdmascope
