# Writes the layout files FILES into the C++ source OUTPUT.
set(entries "")
foreach(name IN LISTS FILES)
    file(READ ${name} text)
    string(APPEND entries "{\"${name}\", R\"toml(${text})toml\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"layout/built_in.h\"
using namespace std::literals;
std::vector<rdmascope::BuiltInFile> rdmascope::built_in_layout_files() { return {\n${entries}}; }
")
