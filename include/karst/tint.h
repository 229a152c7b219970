/// The tint: a colour for each vertex of the landscape, which multiplies that of its materials.
///
/// White, the default, changes nothing. Paint it with KARST_TOOL_PAINT_TINT (stroke.h). It belongs
/// to no edit layer. A mesh's `colors` hold it already; a host with its own shader reads it into a
/// texture, and karst_snapshot_dirty() says which part to read again.
#ifndef KARST_TINT_H
#define KARST_TINT_H

#include "landscape.h"

KARST_API bool karst_snapshot_has_tint(const karst_snapshot *snapshot); ///< False if all is white.

/// Three bytes of sRGB a vertex. Writing is one undo step.
KARST_API karst_result karst_snapshot_read_tint(const karst_snapshot *snapshot, karst_rect rect,
                                                uint8_t *tint, karst_error *error);
KARST_API karst_result karst_world_write_tint(karst_world *world, karst_rect rect,
                                              const uint8_t *tint, karst_error *error);
KARST_API karst_result karst_world_clear_tint(karst_world *world, karst_error *error);

/// What multiplies the sRGB colour of ground at a point, from 0 to 1. It is blended between
/// vertices, and fades to white from 2 to 4 m under the landscape, so that caves are left alone.
KARST_API void karst_snapshot_tint_at(const karst_snapshot *snapshot, karst_point point,
                                      float rgb[3]);

#endif
