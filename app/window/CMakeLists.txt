file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rdmascope-gui ${sources})
target_link_libraries(rdmascope-gui PRIVATE app ui)
