#include "store/copy.h"

#include "store/database.h"
#include "store/store.h"

#include <cstring>
#include <filesystem>
#include <fmt/core.h>
#include <unistd.h>

namespace rdmascope {

void copy_store(const std::string& from, const std::string& to) {
    if (access(to.c_str(), F_OK) == 0 && !Store::is_store(to))
        throw Failure(fmt::format("{}: this exists and is not an rdmascope store, so it is left as it is. "
                                  "Choose another name.",
                                  to));
    // SQLite would apply the old store's log to the new one.
    if (access((to + "-wal").c_str(), F_OK) == 0)
        throw Failure(fmt::format("{}: this store is in use. Choose another name.", to));
    std::string draft = std::filesystem::absolute(to + ".XXXXXX");
    const int file = mkstemp(draft.data());
    if (file < 0)
        throw Failure(fmt::format("{}: cannot create the store: {}", to, std::strerror(errno)));
    close(file);
    try {
        Database(from).prepare("VACUUM INTO ?")->run({draft});
        std::filesystem::rename(draft, to);
    } catch (...) {
        unlink(draft.c_str());
        throw;
    }
}

} // namespace rdmascope
