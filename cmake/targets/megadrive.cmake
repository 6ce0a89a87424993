# The Mega Drive's driver needs no cutting, so it is assembled here.
find_program(SDASZ80 sdasz80 REQUIRED)
find_program(M68K_AS NAMES m68k-linux-gnu-as m68k-elf-as REQUIRED)
file(GLOB megadrive_sources CONFIGURE_DEPENDS drivers/megadrive/*.s drivers/megadrive/*.z80)
add_custom_command(
    OUTPUT megadrive/assembled.c
    COMMAND ${CMAKE_COMMAND} -DSOURCES=${PROJECT_SOURCE_DIR}/drivers/megadrive -DSDASZ80=${SDASZ80}
            -DM68K_AS=${M68K_AS} -DFOLDER=${PROJECT_BINARY_DIR}/megadrive
            -P ${PROJECT_SOURCE_DIR}/cmake/assemble_megadrive.cmake
    DEPENDS ${megadrive_sources} cmake/assemble_megadrive.cmake
    VERBATIM)
target_sources(cartune_core PRIVATE ${PROJECT_BINARY_DIR}/megadrive/assembled.c)

add_executable(bench_trellis EXCLUDE_FROM_ALL bench/trellis.c)
target_link_libraries(bench_trellis PRIVATE cartune_core)
