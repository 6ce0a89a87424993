# find_package(Cartune) gives a game this function.                            SPDX-License-Identifier: MIT-0
#
#   cartune_add_sound(NAME FOLDER folder INPUTS file... [OPTIONS option...])
#
# It makes the target NAME, which builds the folder again whenever an input, or a file that one imports, has
# changed. Have the game's target depend on NAME. The inputs are counted from the source folder, and FOLDER from
# the build folder.
find_program(CARTUNE_PROGRAM cartune HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" REQUIRED)

function(cartune_add_sound name)
    cmake_parse_arguments(PARSE_ARGV 1 SOUND "" "FOLDER" "INPUTS;OPTIONS")
    if(NOT SOUND_FOLDER OR NOT SOUND_INPUTS OR SOUND_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "cartune_add_sound takes NAME FOLDER folder INPUTS file... [OPTIONS option...]")
    endif()
    get_filename_component(folder "${SOUND_FOLDER}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    set(inputs "")
    foreach(input IN LISTS SOUND_INPUTS)
        get_filename_component(input "${input}" ABSOLUTE)
        list(APPEND inputs "${input}")
    endforeach()
    # The folder's files keep their dates when they have not changed, so the depfile records the last run.
    set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${name}.d")
    add_custom_command(
        OUTPUT "${depfile}"
        BYPRODUCTS "${folder}/cartune.s"
        COMMAND "${CARTUNE_PROGRAM}" build ${inputs} ${SOUND_OPTIONS} -o "${folder}/" --depfile "${depfile}"
        DEPENDS ${inputs}
        DEPFILE "${depfile}"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        VERBATIM)
    add_custom_target(${name} ALL DEPENDS "${depfile}")
endfunction()
