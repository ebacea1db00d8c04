#pragma once

#include "common/session.h"
#include "common/task.h"

namespace rdmascope::ui {

/// Asks for a CSV or JSON file, and writes the rows of a query to it as a job.
void ask_to_export_query(QWidget* parent, Session& session, const QString& name, std::function<Store(Worker&)> open,
                         const std::string& sql, const std::vector<Value>& parameters = {});

} // namespace rdmascope::ui
