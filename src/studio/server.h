// The studio's server. It answers only this machine, and only its own page.
#pragma once

#include "studio/source.h"

typedef struct ct_server ct_server;

// Port 0 takes any that is free. Without inputs it opens the examples. Returns NULL on failure.
ct_server *ct_server_start(const ct_compiler *compiler, const ct_inputs *inputs, int port, GError **error);
int ct_server_port(const ct_server *server);
void ct_server_free(ct_server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_server, ct_server_free)
