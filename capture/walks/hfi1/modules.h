#pragma once
// hfi1's verbs are software, in the module rdmavt; the hardware's rings are hfi1's own.

namespace rdmascope::hfi1 {

inline constexpr const char* family = "hfi1";
inline constexpr const char* module = "hfi1";
inline constexpr const char* verbs_module = "rdmavt";

} // namespace rdmascope::hfi1
