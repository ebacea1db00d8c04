#pragma once
// Structs of one type out of a file of hex text or raw bytes.

#include "model/sink.h"

#include <functional>

namespace rdmascope {

struct RecordFile {
    std::string path; ///< "-" is standard input.
    LayoutPtr layout;
    bool is_binary = false;
    std::optional<ByteOrder> words; ///< See HexOptions.
    std::size_t offset = 0;         ///< Bytes before the first record.
    std::size_t stride = 0;         ///< Bytes from one record to the next.
    std::function<void(const std::string&)> warn;
    Text pasted; ///< Hex text that is read in place of the file, which `path` then only names.

    std::string name() const { return path == "-" ? "standard input" : path; }
};

/// Raw bytes are streamed. After the whole records, throws a `truncated` Error if a part of one is left, or none came.
void each_record(const RecordFile& file, const std::function<void(const Record&)>& visit);

/// Each record as its family's neutral row, or else as a bare one.
void import_records(const RecordFile& file, Sink& sink);

/// The file as the image of a whole ring: a Ring, then the entries that were written, oldest first.
void import_ring(const RecordFile& file, Sink& sink);

} // namespace rdmascope
