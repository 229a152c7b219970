// relief.h: the heights that strokes work on, for the editor's own landscape tools.
#ifndef EDITOR_RELIEF_H
#define EDITOR_RELIEF_H

#include "mode.h"

// All layers combined, under the splines.
karst_result relief_read(const karst_snapshot *snapshot, karst_rect rect, uint16_t *heights,
                         karst_error *error);

// Gives the ground these heights by changing the active layer, within the selection and the mask.
karst_result relief_write(karst_world *world, karst_rect rect, const uint16_t *heights,
                          karst_error *error);

// Moves the hill or hollow that the active layer has at `from`, with all of the layer's heights
// that join it. It works in the background, as one undo step.
void relief_move(editor *ed, karst_point from, karst_point to);

#endif
