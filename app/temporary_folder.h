#pragma once

#include <string>

namespace rdmascope {

/// A private folder that goes when this does.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();
    std::string file(std::string_view name) const;

private:
    std::string path_;
};

} // namespace rdmascope
