// levels.c: surveys nodes for the choice of levels.
#include "view/levels.h"

#define CELLS_ACROSS 8.0  // Of the ground's shorter side, at the coarsest level.
#define NODES_ALONG 256.0 // Of its longer side at most, which wins for a thin strip.

int32_t ks_coarsest_level(const ks_field *field) {
    const karst_box land = ks_rect_box(field->layout, field->layout->vertices), clip = field->clip;
    const double x = ks_fmin(land.max.x, clip.max.x) - ks_fmax(land.min.x, clip.min.x);
    const double z = ks_fmin(land.max.z, clip.max.z) - ks_fmax(land.min.z, clip.min.z);
    int32_t level = 0;
    while (level < KARST_MAX_LEVEL &&
           (ks_cell_m(field->layout, level + 1) * CELLS_ACROSS <= ks_fmin(x, z) ||
            ks_cell_m(field->layout, level) * KS_NODE * NODES_ALONG < ks_fmax(x, z)))
        level++;
    // With no landscape in the clip box there may still be fills, which need no such care.
    return x < 0.0 || z < 0.0 ? KARST_MAX_LEVEL : level;
}

uint32_t ks_leaf_survey(const ks_field *field, karst_node node) {
    const uint32_t own = ks_field_survey(field, node.level, ks_node_samples(node));
    return own & KS_MAY_SHOW
               ? own
               : own | ks_field_survey(field, node.level + 1, ks_node_parent_samples(node));
}

uint32_t ks_inner_survey(const ks_field *field, karst_node node, int32_t level) {
    const int32_t width = KS_NODE << (node.level - level);
    const ks_span cube = {{node.x * width, node.y * width, node.z * width},
                          {(node.x + 1) * width, (node.y + 1) * width, (node.z + 1) * width}};
    return ks_field_survey(field, level, ks_span_grow(cube, 3));
}

double ks_node_distance(const ks_field *field, karst_node node, karst_point eye) {
    const karst_point at = ks_scale(eye, 1.0 / (ks_cell_m(field->layout, node.level) * KS_NODE));
    return ks_length(ks_sub(at, (karst_point){ks_fclamp(at.x, node.x, node.x + 1),
                                              ks_fclamp(at.y, node.y, node.y + 1),
                                              ks_fclamp(at.z, node.z, node.z + 1)}));
}

uint32_t ks_split_reasons(const ks_field *field, karst_node node, int32_t coarsest) {
    const uint32_t found = ks_inner_survey(field, node, 0);
    if (node.level > coarsest) return found ? found : ks_inner_survey(field, node, coarsest);
    return found & (KS_MAY_SHOW | KS_MAY_RIM);
}
