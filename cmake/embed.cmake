# Builds the drivers, the studio's page and the examples into the program, as one GLib resource.
find_program(GLIB_COMPILE_RESOURCES glib-compile-resources REQUIRED)
file(GLOB_RECURSE driver_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} drivers/*.s drivers/*.txt)
file(GLOB studio_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    web/*.js web/*.html web/*.css examples/*.ini examples/*.tune examples/*.txt examples/*/*.tune examples/*/*.txt)
set(embedded_sources ${driver_files} ${studio_files})

# The Mega Drive's driver needs no cutting, so it is assembled here: without effects, and with them.
find_program(SDASZ80 sdasz80 REQUIRED)
find_program(M68K_AS NAMES m68k-linux-gnu-as m68k-elf-as REQUIRED)
file(GLOB megadrive_sources CONFIGURE_DEPENDS drivers/megadrive/*.s drivers/megadrive/*.z80)
set(assembled_files)
foreach(variant plain effects)
    list(APPEND assembled_files assembled/${variant}.s assembled/${variant}.bin assembled/${variant}.symbols)
endforeach()
add_custom_command(
    OUTPUT ${assembled_files}
    COMMAND ${CMAKE_COMMAND} -DSOURCES=${PROJECT_SOURCE_DIR}/drivers/megadrive -DSDASZ80=${SDASZ80}
            -DM68K_AS=${M68K_AS} -DFOLDER=${PROJECT_BINARY_DIR}/assembled
            -P ${PROJECT_SOURCE_DIR}/cmake/assemble_megadrive.cmake
    DEPENDS ${megadrive_sources} cmake/assemble_megadrive.cmake
    VERBATIM)

string(JOIN "</file><file>" embedded_list ${embedded_sources} ${assembled_files})
file(CONFIGURE OUTPUT embedded.xml
    CONTENT "<gresources><gresource prefix='/'><file>${embedded_list}</file></gresource></gresources>")
list(TRANSFORM embedded_sources PREPEND ${PROJECT_SOURCE_DIR}/)
list(TRANSFORM assembled_files PREPEND ${PROJECT_BINARY_DIR}/)
add_custom_command(
    OUTPUT embedded.c
    COMMAND ${GLIB_COMPILE_RESOURCES} embedded.xml --sourcedir ${PROJECT_BINARY_DIR} --sourcedir ${PROJECT_SOURCE_DIR}
            --generate-source --manual-register --c-name ct_embedded --target embedded.c
    DEPENDS ${embedded_sources} ${assembled_files} ${PROJECT_BINARY_DIR}/embedded.xml
    VERBATIM)
target_sources(cartune_core PRIVATE ${PROJECT_BINARY_DIR}/embedded.c)
