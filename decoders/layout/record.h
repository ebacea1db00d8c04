#pragma once
// A Record is the raw bytes of one struct with the layout that explains them.
// It may be shorter than its layout (a 32-byte CQE of a 64-byte type): fields past its end are not known.

#include "layout/layout.h"

namespace rdmascope {

/// Whose word a record is.
enum class Trust : std::uint8_t {
    actual,  ///< The bytes that the adapter, or a software device, works from.
    cached,  ///< A copy, which the adapter may have moved on from.
    inferred ///< Put together or located by a rule that could be wrong.
};

struct Record {
    LayoutPtr layout;
    Buffer bytes;
    Trust trust = Trust::actual;
    std::string origin; ///< A kernel address or file name; empty means that of the row it belongs to.

    /// An integer field. An unknown path is our bug; a field past the end throws a `truncated` Error.
    std::uint64_t operator[](std::string_view path) const;

    /// An integer field, if the layout has it and the bytes reach it.
    std::optional<std::uint64_t> find(std::string_view path) const;

    /// The bytes under a field that starts and ends on a byte, such as a GID.
    Bytes bytes_of(std::string_view path) const;

    /// The enum name of a field's value, if it has one.
    std::optional<std::string> name_of(std::string_view path) const;
};

/// For the store: an integer; hex text for an array of bytes; JSON text for other arrays; null past the end.
Value stored_value(const Field& field, Bytes bytes);

/// For JSON: as `stored_value`, but integers wider than 32 bits are "0x1f".
Value public_value(const Field& field, Bytes bytes);

/// For people: in the field's format, without enum name or unit. Safe for a terminal.
std::string display_value(const Field& field, Bytes bytes);

/// The enum name of the value, or the names of its flags joined by '|'.
std::optional<std::string> value_name(const Field& field, Bytes bytes);

/// False in a union arm that its selector does not choose.
bool is_active(const Record& record, const Field& field);

/// For each of `size` bytes, the mask of the bits that the field is read from.
Buffer field_mask(const Field& field, std::size_t size);

} // namespace rdmascope
