// body.h: the samples and plants of a piece, where they lay in the world, and their bytes.
#ifndef KS_PIECES_BODY_H
#define KS_PIECES_BODY_H

#include <karst/pieces.h>

#include "foliage/plants.h"
#include "tools/volume/kernels.h"

typedef struct ks_body_brick {
    ks_key key;
    ks_samples samples; // Every one has a material.
} ks_body_brick;

// Start from the context and the cell, with zeros for the rest.
typedef struct ks_body {
    karst_context *context;
    double cell;
    KS_VEC(ks_body_brick) bricks; // In the order of ks_key_order.
    KS_VEC(ks_plant) plants;
} ks_body;

void ks_body_free(ks_body *body);

// For qsort and bsearch, on anything that starts with a ks_key: by y, then z, then x.
int ks_key_order(const void *a, const void *b);

// As a world would store a fill of the same ground. False when out of memory.
bool ks_body_brick_pack(karst_context *context, const ks_body_brick *brick, const ks_block **block);

const ks_body_brick *ks_body_find(const ks_body *body, ks_key key); // Or NULL.
ks_span ks_body_bricks(const ks_body *body);

// As ks_field_read, with zeros where the body has no brick. `materials` may be NULL.
void ks_body_read(const ks_body *body, ks_span samples, uint8_t *values, uint8_t *materials);

bool ks_body_is_too_large(ks_span bricks, size_t count);

// The snapshot supplies the names of materials and kinds. NULL when out of memory.
void *ks_body_encode(const ks_body *body, const karst_snapshot *snapshot, size_t *bytes);

// Reads the first piece of untrusted bytes for this snapshot's world, and gives its length in
// `*used`. Free the body also on failure.
karst_result ks_body_decode(const karst_snapshot *snapshot, const void *data, size_t bytes,
                            ks_body *body, size_t *used, karst_error *error);

// The same for bytes that must hold no more.
karst_result ks_body_decode_one(const karst_snapshot *snapshot, const void *data, size_t bytes,
                                ks_body *body, karst_error *error);

// In 128ths of a cell.
void ks_body_volumes(const ks_body *body, int64_t volumes[256]);
karst_point ks_body_centre(const ks_body *body); // Of mass, in cells.

// Fills the piece's volumes, centre and inertia.
void ks_body_weigh(const ks_body *body, karst_piece *piece);

// One allocation, with positions from the centre of mass. NULL when out of memory.
karst_mesh *ks_body_mesh(const ks_body *body, const karst_snapshot *snapshot);

#endif
