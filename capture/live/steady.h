#pragma once
// A running kernel changes under a walk: rings move, and objects are freed while they are being read.
// So it is walked at least twice. An object, with its rings, is kept from a pass that the next pass confirms.

#include "model/sink.h"

#include <functional>

namespace rdmascope::live {

inline constexpr int most_passes = 4;
/// Of a pass that meets damage.
inline constexpr int most_tries = 5;

/// `walk` must read memory afresh each time. An object that a later pass no longer finds is dropped, since its bytes
/// may have been another's already. Rings that no two passes agree on are kept all the same, marked `unstable`.
void read_steadily(const std::function<void(Sink&)>& walk, Sink& sink);

} // namespace rdmascope::live
