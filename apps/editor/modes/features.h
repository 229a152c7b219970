// features.h: the generator's features as tools: landforms for Sculpt, and the others for Volume.
#ifndef EDITOR_FEATURES_H
#define EDITOR_FEATURES_H

#include <karst/generate.h>

#include "mode.h"

#define LANDFORMS KARST_FEATURE_PASSAGE // The kinds before this one shape the landscape.

karst_feature_info feature_info(karst_feature_kind kind);
bool feature_has_two_ends(karst_feature_kind kind);

// Adds a choice among the landforms, or among the others, whichever `*kind` is one of.
void feature_choice(form *rows, karst_feature_kind *kind);

// A landform in proportion to a brush.
karst_feature feature_landform(karst_feature_kind kind, double radius_m);

// In the background, as one undo step. A landform goes where a stroke would: to the active layer,
// within the selection and the mask.
void feature_add(editor *ed, const karst_feature *feature);

#endif
