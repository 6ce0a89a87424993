# Builds the drivers, the studio's page and the examples into the program, as one GLib resource.
find_program(GLIB_COMPILE_RESOURCES glib-compile-resources REQUIRED)
file(GLOB_RECURSE driver_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} drivers/*.s drivers/*.txt)
file(GLOB studio_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    web/*.js web/*.html web/*.css examples/*.ini examples/*.tune examples/*.txt examples/*/*.tune examples/*/*.txt)
set(embedded_sources ${driver_files} ${studio_files})

string(JOIN "</file><file>" embedded_list ${embedded_sources})
file(CONFIGURE OUTPUT embedded.xml
    CONTENT "<gresources><gresource prefix='/'><file>${embedded_list}</file></gresource></gresources>")
list(TRANSFORM embedded_sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(
    OUTPUT embedded.c
    COMMAND ${GLIB_COMPILE_RESOURCES} embedded.xml --sourcedir ${PROJECT_SOURCE_DIR}
            --generate-source --manual-register --c-name ct_embedded --target embedded.c
    DEPENDS ${embedded_sources} ${PROJECT_BINARY_DIR}/embedded.xml
    VERBATIM)
target_sources(cartune_core PRIVATE ${PROJECT_BINARY_DIR}/embedded.c)
