pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

file(GLOB_RECURSE layout_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.toml)
set(built_in ${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cpp)
add_custom_command(OUTPUT ${built_in}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${built_in} "-DFILES=${layout_files}" -P layout/embed.cmake
    DEPENDS layout/embed.cmake ${layout_files}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)

rdmascope_library(decoders)
target_sources(decoders PRIVATE ${built_in})
target_link_libraries(decoders PUBLIC fmt::fmt Threads::Threads
    PRIVATE PkgConfig::TOML PkgConfig::ZLIB nlohmann_json::nlohmann_json)
