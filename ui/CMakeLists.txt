rdmascope_library(ui)
target_link_libraries(ui PUBLIC storage Qt6::Widgets)
