#include "model/collector.h"

#include "model/columns.h"

namespace rdmascope {

void Collector::add(const Row& row) {
    fill_gaps(*rows_.emplace_back(row.table().make()), row);
}

} // namespace rdmascope
