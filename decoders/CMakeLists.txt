pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

rdmascope_library(decoders)
target_link_libraries(decoders PUBLIC fmt::fmt PRIVATE PkgConfig::TOML PkgConfig::ZLIB nlohmann_json::nlohmann_json)
