#pragma once
// The words in which the kernel, libibverbs and their users print a completion's status.

#include "model/row.h"

namespace rdmascope::logs {

/// A pattern for any error status, in words or as a symbol such as IBV_WC_REM_ACCESS_ERR.
const std::string& status_pattern();

/// The cues of a form that has such words.
inline constexpr const char* status_cues =
    "_WC_|flushed|retry count|retry exceeded|remote access|remote operation|invalid request|local protection|"
    "local length|local access|operation error|bad response|remote aborted";

/// The ib_wc_status that such a text stands for.
Number status_from_words(std::string_view words);

/// In lower case, without what is not a letter or digit.
std::string squeezed(std::string_view words);

} // namespace rdmascope::logs
