#include "import/import.h"

#include "import/famitracker/convert.h"
#include "import/log/nsf.h"
#include "import/log/psglib.h"
#include "import/log/vgm.h"
#include "import/tracks.h"
#include "import/tune/tune.h"

static bool import_module(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                          const ct_import_options *options, ct_diags *diags) {
    g_autoptr(ft_module) module = ft_module_new();
    return (ft_is_binary(in) ? ft_read_binary : ft_read_text)(module, in, diags) &&
           ft_convert(soundtrack, module, file, options, diags);
}

bool ct_import(ct_soundtrack *soundtrack, const char *file, GBytes *content, const ct_import_options *options,
               ct_diags *diags) {
    ct_diags_set_file(diags, file);
    ct_reader in = {0};
    in.bytes = g_bytes_get_data(content, &in.size);
    if (!in.size)
        return ct_error(diags, "the file is empty; save or export the song again");
    if (in.size > CT_MAX_INPUT_BYTES)
        return ct_error(diags,
                        "the file is larger than %d MB, more than any song; check that it is the right one",
                        CT_MAX_INPUT_BYTES >> 20);
    if (ct_import_is_named(file, ".psg") && !ct_is_vgm(in))
        return ct_import_psglib(soundtrack, file, in, options, diags);
    if (ct_accept(&in, "\xFF\xFE") || ct_accept(&in, "\xFE\xFF"))
        return ct_error(diags, "this is UTF-16 text; save it as UTF-8");

    if (ft_is_binary(in))
        return import_module(soundtrack, file, in, options, diags);
    if (ct_is_vgm(in))
        return ct_import_vgm(soundtrack, file, in, options, diags);
    if (ct_is_nsf(in))
        return ct_import_nsf(soundtrack, file, in, options, diags);
    if (ct_is_tune(file, in))
        return ct_import_tune(soundtrack, file, in, options, diags);
    if (ft_is_text(in))
        return import_module(soundtrack, file, in, options, diags);
    return ct_error(diags, "unknown kind of file; give a FamiTracker module (.ftm, .0cc, .dnm) or its text "
                           "export, a .tune, a VGM, an NSF or a .psg");
}
