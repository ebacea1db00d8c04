#pragma once
// One finding, as `check` and `show` print it.

#include "model/finding.h"
#include "store/store.h"

namespace rdmascope {

/// "error: summary [rule]", wrapped.
std::vector<std::string> finding_headline(const Finding& finding);

void print_finding(const Finding& finding, bool with_evidence);

/// Its columns, with `evidence` as an array and `details` as an object.
std::string finding_json(const Stored<Finding>& finding, const NamedValues& more = {});

} // namespace rdmascope
