#pragma once
// The window's jobs, done the way that the commands do them.

#include "jobs.h"
#include "wiring.h"

#include <atomic>

namespace rdmascope {

class ProgramJobs : public ui::Jobs {
public:
    std::vector<std::string> samples() override;
    std::string scratch_file(const std::string& name) override;
    void import(const ui::ImportRequest& request, const std::string& store, const Progress& progress) override;
    void import_text(const std::string& text, const std::string& store, const Progress& progress) override;

private:
    TemporaryFolder scratch_;
    std::atomic<unsigned> scratch_files_ = 0;
};

} // namespace rdmascope
