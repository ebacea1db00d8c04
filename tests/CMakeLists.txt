find_package(Catch2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC decoders Catch2::Catch2)

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC test_support)
target_compile_options(test_main PRIVATE -O0)

# One program for each folder, run from the top of the checkout.
function(rdmascope_tests folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/tests/${folder}/*.cpp)
    add_executable(${folder}_tests ${sources})
    target_link_libraries(${folder}_tests PRIVATE test_support ${ARGN})
    target_compile_options(${folder}_tests PRIVATE -O0)
    add_test(NAME ${folder} COMMAND ${folder}_tests WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
endfunction()

rdmascope_tests(decoders test_main)
rdmascope_tests(capture test_main capture)
rdmascope_tests(storage test_main storage)
rdmascope_tests(app test_main app)
add_dependencies(app_tests rdmascope)
add_subdirectory(fuzz)
if(RDMASCOPE_GUI AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/ui/CMakeLists.txt)
    add_subdirectory(ui)
endif()

add_test(NAME lab COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/lab/run $<TARGET_FILE:rdmascope>)
set_tests_properties(lab PROPERTIES LABELS lab COST 1000)
