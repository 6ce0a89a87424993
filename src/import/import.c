#include "import/import.h"

#include "import/famitracker/convert.h"

bool ct_import(ct_soundtrack *soundtrack, const char *file, GBytes *content, const ct_import_options *options,
               ct_diags *diags) {
    ct_diags_set_file(diags, file);
    ct_reader in = {0};
    in.bytes = g_bytes_get_data(content, &in.size);
    if (!in.size)
        return ct_error(diags, "the file is empty; save or export the song again");
    if (in.size > CT_MAX_INPUT_BYTES)
        return ct_error(diags,
                        "the file is larger than %d MB, more than any module; check that it is the right one",
                        CT_MAX_INPUT_BYTES >> 20);
    if (ct_accept(&in, "\xFF\xFE") || ct_accept(&in, "\xFE\xFF"))
        return ct_error(diags, "this is UTF-16 text; save it as UTF-8, or export it from the tracker again");

    g_autoptr(ft_module) module = ft_module_new();
    bool read = false;
    if (ft_is_binary(in))
        read = ft_read_binary(module, in, diags);
    else if (ft_is_text(in))
        read = ft_read_text(module, in, diags);
    else
        ct_error(diags,
                 "unknown kind of file; give a FamiTracker module (.ftm, .0cc, .dnm) or its text export");
    return read && ft_convert(soundtrack, module, file, options, diags);
}
