#pragma once
// The flattened form of a dump, which `makedumpfile -F` and QEMU write to pipes: a header, then pieces that each say
// where in the real file they belong. libkdumpfile 0.5 does not read it.

#include "input/file.h"
#include "input/input.h"
#include "model/sink.h"

namespace rdmascope {

bool is_flattened(Bytes head);

/// Writes the real file. If the input is cut short, that is a problem, and the file ends where its data does.
void reassemble(Input& flattened, const TemporaryFile& file, Sink& sink);

} // namespace rdmascope
