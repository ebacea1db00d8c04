#pragma once
// A form is one message that some driver or program prints. The tables of them are in forms/.

#include "log/line.h"
#include "log/pattern.h"

namespace rdmascope::logs {

class Reading;

/// A form, as found in a log.
struct Match {
    Place place;
    /// A name is a column of the row, or else becomes a detail. Those that start with '_' are only for the handler.
    NamedValues values;
    std::string lead; ///< What stands before it on the line.
    bool is_cut_short = false;

    Number number(std::string_view name) const;
    Text text(std::string_view name) const;
};

struct Form {
    const char* cues; ///< Separated by '|'. A line without one is not looked at, unless an earlier line waits for it.
    Pattern pattern;
    void (*read)(const Match& match, Reading& reading);
    const char* implied = "";    ///< More values: "family=mlx5,type=4".
    std::vector<Pattern> extras; ///< Values that may stand anywhere in the message. The first of a name wins.
    const char* after = nullptr; ///< The form counts only while something of this name is held: see `Reading::hold`.
};

using Forms = std::vector<Form>;

Forms mlx5_queue_forms();
Forms mlx5_firmware_forms();
Forms mlx4_forms();
Forms hns_forms();
Forms hfi1_forms();
Forms ehca_forms();
Forms sif_forms();
Forms middleware_forms();
Forms kernel_user_forms();
Forms event_forms();
Forms iommu_forms();
/// Tried only on a line that has none of the above.
Forms general_forms();

} // namespace rdmascope::logs
