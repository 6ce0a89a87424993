pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET cmocka libgme)

add_library(test_support STATIC support.c random_module.c random_score.c console.c)
target_link_libraries(test_support PUBLIC cartune_core PkgConfig::TEST_LIBRARIES)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS test_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
endforeach()

foreach(script command_line game_folder scores)
    add_test(NAME test_${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh $<TARGET_FILE:cartune>)
endforeach()
