#include "live/tracing.h"

#include "base/error.h"
#include "base/text.h"
#include "live/files.h"

#include <cstring>

#include <unistd.h>

// The header of libtracefs 1.6 does not compile as C++.
extern "C" {
tracefs_instance* tracefs_instance_create(const char* name);
int tracefs_instance_destroy(tracefs_instance* instance);
void tracefs_instance_free(tracefs_instance* instance);
int tracefs_instances_walk(int (*visit)(const char* name, void* context), void* context);
char* tracefs_instance_get_file(tracefs_instance* instance, const char* file);
void tracefs_put_tracing_file(char* path);
int tracefs_event_enable(tracefs_instance* instance, const char* system, const char* event);
}

namespace rdmascope::live {
namespace {

// Regular expressions, as libtracefs takes them. Of mlx5's events, the rest are about Ethernet switching.
constexpr const char* rdma_systems = "(rdma_core|rdma_cma|ib_cma|ib_mad|ib_umad|rvt.*|hfi1_.*|hns_roce|irdma_cm)";
constexpr const char* mlx5_events = "mlx5_(cmd|fw)";
constexpr std::string_view instance_prefix = "rdmascope-";

void remove_instance(tracefs_instance* instance) {
    tracefs_instance_destroy(instance);
    tracefs_instance_free(instance);
}

/// A capture that was killed has left its instance tracing. One in use is safe: the kernel refuses to remove it.
int remove_if_orphaned(const char* name, void* /*context*/) {
    const std::string_view text = name;
    if (!text.starts_with(instance_prefix) || !parse_number(text.substr(instance_prefix.size())))
        return 0;
    if (!is_readable("/proc/" + std::string(text.substr(instance_prefix.size()))))
        if (tracefs_instance* orphan = tracefs_instance_create(name))
            remove_instance(orphan);
    return 0;
}

tracefs_instance* new_instance() {
    tracefs_instances_walk(remove_if_orphaned, nullptr);
    return tracefs_instance_create((std::string(instance_prefix) + std::to_string(getpid())).c_str());
}

} // namespace

Tracing::Tracing() : instance_(new_instance(), remove_instance) {
    if (!instance_)
        throw Error(ProblemKind::missing, std::strerror(errno));
    const bool has_mlx5 = tracefs_event_enable(instance_.get(), "mlx5", mlx5_events) == 0;
    if (tracefs_event_enable(instance_.get(), rdma_systems, nullptr) != 0 && !has_mlx5)
        throw Error(ProblemKind::missing, "this kernel has no RDMA tracepoints");
    const std::unique_ptr<char, void (*)(char*)> path(tracefs_instance_get_file(instance_.get(), "trace_pipe"),
                                                      tracefs_put_tracing_file);
    pipe_ = std::make_unique<Descriptor>(path ? path.get() : "");
}

Tracing::~Tracing() = default;

std::string Tracing::take_text() {
    return pipe_->read_available();
}

} // namespace rdmascope::live
