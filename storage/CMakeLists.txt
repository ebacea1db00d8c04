pkg_check_modules(STORAGE REQUIRED IMPORTED_TARGET sqlite3 libxxhash libpcap)

rdmascope_library(storage)
target_link_libraries(storage PUBLIC decoders PRIVATE PkgConfig::STORAGE nlohmann_json::nlohmann_json)
