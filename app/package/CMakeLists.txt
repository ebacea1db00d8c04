# What `cmake --install` and the target `packages` deliver. The component `cli` has no Qt.
include(GNUInstallDirs)
set(share ${CMAKE_INSTALL_DATADIR})

add_custom_command(OUTPUT rdmascope.1
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:rdmascope> -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake
    DEPENDS rdmascope manual.cmake VERBATIM)
add_custom_target(manual ALL DEPENDS rdmascope.1)

install(TARGETS rdmascope COMPONENT cli)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rdmascope.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT cli)
install(FILES completion.bash RENAME rdmascope DESTINATION ${share}/bash-completion/completions COMPONENT cli)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/samples DESTINATION ${share}/rdmascope COMPONENT cli)
install(PROGRAMS slurm/batch-array slurm/capture-job DESTINATION ${share}/rdmascope/slurm COMPONENT cli)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC COMPONENT cli)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC COMPONENT cli)

set(extcap lib/${CMAKE_LIBRARY_ARCHITECTURE}/wireshark/extcap)
file(RELATIVE_PATH program_from_extcap /prefix/${extcap} /prefix/${CMAKE_INSTALL_BINDIR}/rdmascope)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/extcap)
file(CREATE_LINK ${program_from_extcap} ${CMAKE_CURRENT_BINARY_DIR}/extcap/rdmascope SYMBOLIC)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/extcap/ DESTINATION ${extcap} COMPONENT cli)

if(RDMASCOPE_GUI)
    install(TARGETS rdmascope-gui COMPONENT gui)
    install(FILES rdmascope-gui.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT gui)
    install(FILES rdmascope.desktop DESTINATION ${share}/applications COMPONENT gui)
    install(FILES rdmascope.svg DESTINATION ${share}/icons/hicolor/scalable/apps COMPONENT gui)
    install(FILES mime.xml RENAME rdmascope.xml DESTINATION ${share}/mime/packages COMPONENT gui)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The rdmascope project")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_CLI_PACKAGE_NAME rdmascope)
set(CPACK_DEBIAN_CLI_DESCRIPTION "The command line: decodes crash dumps, logs and live hosts into SQLite.")
set(CPACK_DEBIAN_GUI_PACKAGE_NAME rdmascope-gui)
set(CPACK_DEBIAN_GUI_DESCRIPTION "The window: browses and compares queues, rings and findings.")
set(CPACK_DEBIAN_GUI_PACKAGE_DEPENDS "rdmascope (= ${PROJECT_VERSION}), qt6-qpa-plugins")
include(CPack)

add_executable(launcher EXCLUDE_FROM_ALL launcher_main.cpp)
target_link_options(launcher PRIVATE -static)

add_custom_target(packages
    COMMAND ${CMAKE_CPACK_COMMAND} --config ${PROJECT_BINARY_DIR}/CPackConfig.cmake
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-archive ${PROJECT_BINARY_DIR}
        rdmascope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}
    DEPENDS rdmascope launcher manual $<$<BOOL:${RDMASCOPE_GUI}>:rdmascope-gui> VERBATIM)
