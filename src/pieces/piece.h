// piece.h: what a host gets of a body: its mesh, hull, mass, plants and bytes.
#ifndef KS_PIECES_PIECE_H
#define KS_PIECES_PIECE_H

#include <karst/pieces.h>

#include "base/context.h"

struct ks_body;

typedef KS_VEC(const karst_piece *) ks_piece_list;

// The snapshot supplies the materials and the version. NULL when out of memory.
const karst_piece *ks_piece_make(const struct ks_body *body, const karst_snapshot *snapshot);

// For the pieces from `first` on, which no host has seen yet.
void ks_piece_list_set_version(const ks_piece_list *list, size_t first, uint64_t version);

void ks_piece_list_free(karst_context *context, ks_piece_list *list); // Leaves it empty.

#endif
