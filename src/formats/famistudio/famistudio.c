// Imports a FamiStudio project, by having FamiStudio export it as an NSFe. That has every song with its name,
// and the project's own region and chips.
#include "formats/format.h"

#include "base/cache.h"
#include "formats/exporter.h"

extern const ct_file_format ct_nsf_format;

static const ct_exporter FAMISTUDIO = {
    "FamiStudio",
    "CARTUNE_FAMISTUDIO",
    {"FamiStudio", "famistudio"},
    .exported = "an NSF",
    .places = {"$ProgramFiles/FamiStudio/FamiStudio.exe", "$ProgramFiles(x86)/FamiStudio/FamiStudio.exe",
               "/Applications/FamiStudio.app/Contents/MacOS/FamiStudio.dll",
               "/usr/share/famistudio/FamiStudio.dll", "/opt/famistudio/FamiStudio.dll"}};

static bool read_project(const ct_input *input) {
    const ct_project_host *host = &input->options->host;
    ct_export export = {&FAMISTUDIO,
                        input->content,
                        "song.fms",
                        "song.nsf",
                        {"song.fms", "nsf-export", "song.nsf", "-nsf-nsfe"}};
    g_autoptr(GBytes) nsf = host->export(host->context, &export, input->diags);
    if (!nsf)
        return false;
    ct_input exported = *input;
    exported.content = ct_reader_of(nsf);
    return ct_nsf_format.read(&exported);
}

const ct_file_format ct_famistudio_format = {
    "a FamiStudio project",  {".fms"},       {"FMS!"}, .read = read_project,
    .exporter = &FAMISTUDIO, .is_slow = true};
