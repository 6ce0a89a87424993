# The studio's libraries, and its page and the examples as a GLib resource.
pkg_check_modules(STUDIO_LIBRARIES REQUIRED IMPORTED_TARGET libsoup-3.0 sdl2)
find_program(GLIB_COMPILE_RESOURCES glib-compile-resources REQUIRED)
file(GLOB studio_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    web/*.js web/*.html web/*.css examples/*.tune examples/*.txt examples/*/*.tune examples/*/*.txt)
list(JOIN studio_files "</file><file>" studio_list)
file(CONFIGURE OUTPUT studio.xml
    CONTENT "<gresources><gresource prefix='/'><file>${studio_list}</file></gresource></gresources>")
list(TRANSFORM studio_files PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(
    OUTPUT studio_resource.c
    COMMAND ${GLIB_COMPILE_RESOURCES} studio.xml --sourcedir ${PROJECT_SOURCE_DIR} --generate-source
            --manual-register --c-name ct_studio --target studio_resource.c
    DEPENDS ${studio_files} ${PROJECT_BINARY_DIR}/studio.xml
    VERBATIM)
target_sources(cartune_core PRIVATE ${PROJECT_BINARY_DIR}/studio_resource.c)
target_link_libraries(cartune_core PUBLIC PkgConfig::STUDIO_LIBRARIES)
