find_package(CLI11 REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)

rdmascope_library(app)
get_target_property(sources app SOURCES)
list(FILTER sources EXCLUDE REGEX "/app/window/")
set_target_properties(app PROPERTIES SOURCES "${sources}")
target_link_libraries(app PUBLIC capture storage Threads::Threads
    PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::RE2)
set_source_files_properties(cli/parser.cpp PROPERTIES COMPILE_DEFINITIONS RDMASCOPE_VERSION="${PROJECT_VERSION}")

add_executable(rdmascope main.cpp)
target_link_libraries(rdmascope PRIVATE app)

if(RDMASCOPE_GUI)
    add_subdirectory(window)
endif()
add_subdirectory(package)
