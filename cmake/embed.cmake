# Writes OUTPUT, a C file that holds each of FILES (relative to ROOT) for ct_embedded_file.
set(arrays "")
set(lookups "")
foreach(path IN LISTS FILES)
    string(MAKE_C_IDENTIFIER "${path}" name)
    file(READ "${ROOT}/${path}" hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const unsigned char ${name}[] = {${bytes}0};\n")
    string(APPEND lookups "    if (strcmp(path, \"${path}\") == 0)\n        return (const char *)${name};\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"target/embedded.h\"\n#include <string.h>\n${arrays}"
    "const char *ct_embedded_file(const char *path) {\n${lookups}    return NULL;\n}\n")
