#pragma once
// Views as CSV or JSON.

#include "export/scope.h"

namespace rdmascope {

ExportReport export_views(const Store& store, const Scope& scope, const ExportOptions& options,
                          const std::string& path);

} // namespace rdmascope
