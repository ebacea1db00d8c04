#pragma once
// The descriptors of an hfi1 send DMA engine.

#include "model/send_engine.h"
#include "ring/slots.h"

namespace rdmascope::hfi1 {

/// A row that holds the hfi1_sdma_desc.
SdmaDescriptor descriptor(const Record& record);

/// The slot at which the generation changes, or the written descriptors end.
std::uint64_t producer_by_generation(const ring::Slots& descriptors);

} // namespace rdmascope::hfi1
