# What every program that links the library needs on Windows: a manifest that makes its paths and arguments UTF-8, and
# as much stack as Linux gives.
enable_language(RC)
target_sources(cartune_core INTERFACE ${PROJECT_SOURCE_DIR}/packaging/windows/manifest.rc)
target_link_options(cartune_core INTERFACE -Wl,--stack,8388608)
target_link_libraries(cartune_core PUBLIC shell32)
