cmake_minimum_required(VERSION 3.20)
project(cartune VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Kind of build" FORCE)
endif()
option(CARTUNE_STRICT "Make warnings errors, and build with the address and undefined-behaviour sanitizers" OFF)
option(CARTUNE_TESTS "Build the tests, which need cmocka and libgme" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Fused arithmetic would let the packer's choices, and so the output, depend on the machine.
add_compile_options(-Wall -Wextra -ffp-contract=off)
add_compile_definitions(_POSIX_C_SOURCE=200809L CT_VERSION="${PROJECT_VERSION}")
if(CARTUNE_STRICT)
    add_compile_options(-Werror -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET gio-2.0>=2.74 jansson>=2.13 sndfile soxr
                  flac>=1.4 libmpg123>=1.26 ogg opusfile vorbisfile)

pkg_check_modules(STUDIO_LIBRARIES REQUIRED IMPORTED_TARGET libsoup-3.0 sdl2)
find_package(OpenMP REQUIRED COMPONENTS C)
find_library(Z80EX z80ex REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
list(REMOVE_ITEM library_sources ${cli_sources})
add_library(cartune_core STATIC ${library_sources})
target_include_directories(cartune_core PUBLIC src)
target_link_libraries(cartune_core PUBLIC PkgConfig::LIBRARIES PkgConfig::STUDIO_LIBRARIES OpenMP::OpenMP_C ${Z80EX} m)
include(cmake/embed.cmake)
include(cmake/fuzz.cmake)

add_executable(bench_trellis EXCLUDE_FROM_ALL bench/trellis.c)
target_link_libraries(bench_trellis PRIVATE cartune_core)

add_executable(cartune ${cli_sources})
target_link_libraries(cartune PRIVATE cartune_core)
include(cmake/install.cmake)

if(CARTUNE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
