#include "support/collector.h"

#include "model/columns.h"

namespace rdmascope::testing {

void Collector::add(const Row& row) {
    fill_gaps(*rows_.emplace_back(row.table().make()), row);
}

} // namespace rdmascope::testing
