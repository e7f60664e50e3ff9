find_package(GIF REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(webpdemux REQUIRED IMPORTED_TARGET libwebpdemux)

fovea_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
add_library(fovea_ui STATIC ${sources} ${headers})
fovea_batch_by_folder(fovea_ui)
fovea_run_moc(fovea_ui)
target_link_libraries(fovea_ui PUBLIC fovea_core Qt6::Widgets PRIVATE GIF::GIF PkgConfig::webpdemux nlohmann_json::nlohmann_json)
target_compile_definitions(fovea_ui PUBLIC QT_NO_FOREACH QT_NO_CAST_TO_ASCII)
target_precompile_headers(fovea_ui PRIVATE ${FOVEA_COMMON_HEADERS} <QtWidgets>)
# The hot loops are in the core and in Qt.
target_compile_options(fovea_ui PRIVATE $<$<CONFIG:Release>:-O1>)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(fovea_ui look PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${icons} ${PROJECT_SOURCE_DIR}/resources/style.qss)
