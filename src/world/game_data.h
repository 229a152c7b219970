// game_data.h: how a game's named data lies in blocks.
#ifndef KS_GAME_DATA_H
#define KS_GAME_DATA_H

#include "store/module.h"

#define KS_DATA_TAG KS_TAG('D', 'A', 'T', 'A')

// Fails if the name is not allowed.
karst_result ks_data_key(const char *name, ks_key *key, karst_error *error);

// The bytes in a block, which may be NULL or untrusted, or NULL if it has another name.
const void *ks_data_in(const ks_block *block, const char *name, size_t *bytes);

#endif
