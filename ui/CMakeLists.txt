rdmascope_library(ui)
target_link_libraries(ui PUBLIC storage Qt6::Widgets)
# Qt's `slots` macro would swallow the member of that name in a Ring.
target_compile_definitions(ui PUBLIC QT_NO_KEYWORDS)
