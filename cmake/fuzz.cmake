# `fuzz_readers`, for scripts/fuzz: the readers and the score's writer, with libFuzzer and the sanitizers.
# That takes clang, whichever compiler builds the rest, and only when this target is asked for.
set(CARTUNE_CLANG clang CACHE STRING "The compiler for the fuzzer")
set(CARTUNE_FUZZ_OPTIMIZE -O1 CACHE STRING "How the fuzzer is optimised")
file(GLOB_RECURSE fuzz_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     src/base/bytes.c src/base/cache.c src/base/diag.c src/base/files.c src/base/parallel.c src/base/system/posix.c src/base/words.c src/song/*.c src/chips/*.c src/formats/*.c
     src/cpu/cpu6502.c src/codec/deltas.c src/codec/dpcm.c tests/fuzz/*.c)
set(fuzz_flags ${CARTUNE_FUZZ_OPTIMIZE} -gline-tables-only -fsanitize=fuzzer,address,undefined,float-cast-overflow
               -fno-sanitize-recover=all)

set(fuzz_objects)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz/objects)
foreach(source IN LISTS fuzz_sources)
    string(MAKE_C_IDENTIFIER ${source} name)
    set(object ${PROJECT_BINARY_DIR}/fuzz/objects/${name}.o)
    add_custom_command(
        OUTPUT ${object}
        COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${CARTUNE_CLANG} -std=c11 ${fuzz_flags} ${LIBRARIES_CFLAGS}
                -I${PROJECT_SOURCE_DIR}/src -D_POSIX_C_SOURCE=200809L -DCT_VERSION="${PROJECT_VERSION}"
                -DCT_HASTE=30 -MD -MF ${object}.d -c ${PROJECT_SOURCE_DIR}/${source} -o ${object}
        DEPENDS ${source}
        DEPFILE ${object}.d
        COMMENT "Building ${source} for the fuzzer"
        VERBATIM)
    list(APPEND fuzz_objects ${object})
endforeach()

add_custom_command(
    OUTPUT fuzz/readers
    COMMAND ${CARTUNE_CLANG} ${fuzz_flags} ${fuzz_objects} ${LIBRARIES_LDFLAGS} -lm -o fuzz/readers
    DEPENDS ${fuzz_objects}
    VERBATIM)
add_custom_target(fuzz_readers DEPENDS fuzz/readers)

# Never built; it tells clang-tidy and editors how to read these files.
add_library(fuzz_harness OBJECT EXCLUDE_FROM_ALL tests/fuzz/readers.c tests/fuzz/mutate.c tests/fuzz/one_core.c)
target_link_libraries(fuzz_harness PRIVATE cartune_core)
