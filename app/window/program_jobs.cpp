#include "window/program_jobs.h"

#include <algorithm>
#include <filesystem>
#include <fmt/core.h>

namespace rdmascope {
namespace {

namespace fs = std::filesystem;

fs::path program_folder() {
    return fs::read_symlink("/proc/self/exe").parent_path();
}

} // namespace

std::vector<std::string> ProgramJobs::samples() {
    std::vector<std::string> stores;
    // Beside a build folder, or installed.
    for (const char* place : {"../samples", "../share/rdmascope/samples"}) {
        std::error_code absent;
        for (const auto& entry : fs::directory_iterator(program_folder() / place, absent))
            if (entry.path().extension() == ".rdmascope")
                stores.push_back(entry.path().lexically_normal());
    }
    std::ranges::sort(stores);
    return stores;
}

std::string ProgramJobs::scratch_file(const std::string& name) {
    return scratch_.file(fmt::format("{}-{}", ++scratch_files_, name));
}

void ProgramJobs::import(const ui::ImportRequest& request, const std::string& store, const Progress& progress) {
    StoreWriter writer(store);
    if (!Store::is_store(request.path) && !Store::is_store(request.path.substr(0, request.path.rfind('#')))) {
        record_snapshot(writer, progress, [&](Sink& sink) {
            import_path(request.path, {request.types, request.as}, sink);
        });
        return;
    }
    const OpenedInput input(request.path, {});
    for (const SnapshotId snapshot : input.snapshots())
        copy_snapshot(writer, progress, input.store(), snapshot);
}

void ProgramJobs::import_text(const std::string& text, const std::string& store, const Progress& progress) {
    StoreWriter writer(store);
    record_snapshot(writer, progress, [&](Sink& sink) { rdmascope::import_text("pasted text", text, {}, sink); });
}

} // namespace rdmascope
