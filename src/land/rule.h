// rule.h: how rules are stored, and how well a measure of the ground meets one.
#ifndef KS_RULE_H
#define KS_RULE_H

#include <karst/rules.h>

#include "land/plane.h"

#define KS_MAX_RULE_ID 8191 // A plant's id has 13 bits for its rule's.

// In the order of karst_rule's fields.
typedef enum ks_measure {
    KS_MEASURE_SLOPE,
    KS_MEASURE_HEIGHT,
    KS_MEASURE_CURVATURE,
    KS_MEASURE_FLOW,
    KS_MEASURE_WEAR,
    KS_MEASURE_DEPOSIT,
    KS_MEASURE_WATER,
    KS_MEASURE_ROAD,
    KS_MEASURE_NOISE,
    KS_MEASURES
} ks_measure;

typedef struct ks_limits {
    double min, max, blend;
} ks_limits;

// A record of KS_RULES, with the key (id, 0, 0): a karst_rule after its size.
typedef struct ks_rule {
    char name[64]; // Padded with zeros.
    ks_limits limits[KS_MEASURES];
    double curvature_radius_m, noise_size_m, strength, density, region[4];
    uint64_t seed;
    int32_t material, kind, order, hidden;
} ks_rule;

static inline const ks_rule *ks_rule_of(const karst_snapshot *snapshot, int32_t id) {
    return ks_block_data(ks_get(snapshot, KS_RULES, (ks_key){id, 0, 0}));
}

static inline bool ks_rule_differs(const karst_snapshot *a, const karst_snapshot *b, int32_t id) {
    const ks_key key = {id, 0, 0};
    return !ks_block_equal(ks_get(a, KS_RULES, key), ks_get(b, KS_RULES, key));
}

// How much of each vertex a rule takes, of 255. For plants, all but slope, height and region count.
static inline ks_plane ks_cover_plane(const ks_layout *layout, int32_t id) {
    return (ks_plane){KS_RULE_COVERS, id, 1, 0, layout->vertices};
}

// The level of the water over each vertex as rules see it, or 0 where it is dry.
static inline ks_plane ks_shore_plane(const ks_layout *layout) {
    return (ks_plane){KS_SHORES, 0, 4, 0, layout->vertices};
}
static inline uint32_t ks_shore_pack(double level_m) {
    return (uint32_t)(ks_round(level_m * 64.0) + (1 << 30));
}
static inline double ks_shore_level_m(uint32_t packed) {
    return ((double)packed - (1 << 30)) / 64.0;
}

karst_result ks_rule_require(const karst_snapshot *snapshot, int32_t id, karst_error *error);
// Both check first. They write only the record; the rest follows when the draft is committed.
karst_result ks_rule_add(karst_snapshot *draft, const karst_rule *rule, int32_t *id,
                         karst_error *error);
karst_result ks_rule_put(karst_snapshot *draft, int32_t id, const karst_rule *rule,
                         karst_error *error);
bool ks_rule_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block);

// Fails if the rule looks over more quads of this landscape than it may.
karst_result ks_rule_check_reach(const ks_layout *layout, const ks_rule *rule, karst_error *error);

bool ks_has_paint_rules(const karst_snapshot *snapshot);
karst_box ks_rule_region(const ks_rule *rule); // At any height.

// A rule's limits on one measure. Its share rises from `under` to `low`, and falls from `high` to
// `over`. Slopes are the tangent of half their angle, which needs no arc tangent.
typedef struct ks_band {
    double under, low, high, over;
} ks_band;

ks_band ks_slope_band(ks_band degrees); // Gives those tangents.

bool ks_rule_heeds(const ks_rule *rule, ks_measure measure);
ks_band ks_rule_band(const ks_rule *rule, ks_measure measure);

// How far from a place the ground can matter to its curvature, or to its distance from something.
double ks_rule_reach_m(const ks_rule *rule, ks_measure measure);

// From 0 to 1.
static inline double ks_band_share(ks_band band, double value) {
    if (value < band.under || value > band.over) return 0.0;
    return (value >= band.low ? 1.0 : ks_smoothstep(band.under, band.low, value)) *
           (value <= band.high ? 1.0 : ks_smoothstep(band.over, band.high, value));
}

#endif
