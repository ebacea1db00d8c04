#pragma once
// Every layout that the program knows: those built in, read on first use, and the user's own. Thread-safe.

#include "layout/record.h"

namespace rdmascope {

/// Null if there is none of that name.
LayoutPtr find_layout(std::string_view name);

/// Throws a Failure that suggests near names.
LayoutPtr layout_named(std::string_view name);

/// By family, then name.
std::vector<LayoutPtr> all_layouts();

/// Adds the types of one layout file. Throws a `malformed` Error with the file's name and line.
void add_layouts(const std::string& file_name, std::string_view toml);

/// A copy of `bytes`, cut to the layout's size, as a record of the named type.
Record make_record(std::string_view type, Bytes bytes, Trust trust = Trust::actual);

} // namespace rdmascope
