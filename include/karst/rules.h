/// Rules: paint and plants that go by the lie of the land, and follow it.
///
/// A rule stays in the world. Every edit applies it anew, in the same undo step, around what that
/// edit changed. Its paint lies over the base, and under the edit layers, the splines and what is
/// painted by hand while the world has a rule that paints. Its plants make room for those placed by
/// hand, and stay away from where they were erased. The selection does not confine rules. Each call
/// that edits is one undo step.
#ifndef KARST_RULES_H
#define KARST_RULES_H

#include <string.h>

#include "params.h"
#include "world.h"

#define KARST_MAX_RULES 64
#define KARST_MAX_RULE_REACH_QUADS                                                                 \
    512 ///< In quads: how far a rule may look for water, roads or hills.

/// Either `material` or `kind` is set. The rule holds where every measure lies from its `min` to
/// its `max`, and at first all do. Over the `blend`, paint fades out beyond those limits, and
/// plants thin out within them.
typedef struct karst_rule {
    size_t size;
    char name[64]; ///< UTF-8. May be empty.
    double min_slope_deg, max_slope_deg, slope_blend_deg;
    double min_height_m, max_height_m, height_blend_m;
    /// In 1/m: 1/R on a dome of radius R, and below zero in a hollow.
    double min_curvature, max_curvature, curvature_blend;
    /// These three are what erosion has left.
    double min_flow, max_flow, flow_blend;
    double min_wear_m, max_wear_m, wear_blend_m;
    double min_deposit_m, max_deposit_m, deposit_blend_m;
    /// On the map, to the nearest water that karst_world_update_shores() describes.
    double min_water_distance_m, max_water_distance_m, water_blend_m;
    /// On the map, to the nearest edge of a road.
    double min_road_distance_m, max_road_distance_m, road_blend_m;
    /// From 0 to 1. Half of the map lies above 0.5.
    double min_noise, max_noise, noise_blend;
    double curvature_radius_m; ///< Curvature compares a place with the ground this far away.
    double noise_size_m;       ///< Of the noise's largest patches.
    double strength;           ///< The share of the ground that its paint covers, from 0 to 1.
    double density;            ///< Its plants in a square metre, if their spacing leaves room.
    double region[4];          ///< The least x and z, then the greatest. Zeros are all the map.
    uint64_t seed;             ///< Of the noise and the plants' places.
    int32_t material;          ///< What it paints, or 0.
    int32_t kind;              ///< What it plants, or 0. The kind's own limits hold too.
    int32_t order;             ///< Paint lies over that of a lower order, and then of a lower id.
    karst_bool hidden;
} karst_rule;

static inline karst_rule karst_rule_default(void) {
    karst_rule rule;
    memset(&rule, 0, sizeof rule);
    rule.size = sizeof rule;
    rule.max_slope_deg = 90.0;
    rule.slope_blend_deg = 5.0;
    rule.min_height_m = rule.min_curvature = -HUGE_VAL;
    rule.max_height_m = rule.max_curvature = HUGE_VAL;
    rule.curvature_blend = 0.01;
    rule.max_flow = 1.0;
    rule.flow_blend = 0.1;
    rule.max_wear_m = rule.max_deposit_m = HUGE_VAL;
    rule.wear_blend_m = rule.deposit_blend_m = 0.05;
    rule.max_water_distance_m = rule.max_road_distance_m = HUGE_VAL;
    rule.water_blend_m = rule.road_blend_m = 2.0;
    rule.max_noise = 1.0;
    rule.noise_blend = 0.1;
    rule.curvature_radius_m = 4.0;
    rule.noise_size_m = 40.0;
    rule.strength = 1.0;
    rule.density = 0.01;
    return rule;
}

KARST_API karst_params karst_rule_params(void); ///< All but kind. Its purposes are paint and plant.

/// `id`, which may be NULL, gets one more than the highest in use.
KARST_API karst_result karst_world_add_rule(karst_world *world, const karst_rule *rule, int32_t *id,
                                            karst_error *error);
KARST_API karst_result karst_world_set_rule(karst_world *world, int32_t id, const karst_rule *rule,
                                            karst_error *error);
/// Its paint and its plants go with it. Removing its material or its kind removes a rule too.
KARST_API karst_result karst_world_remove_rule(karst_world *world, int32_t id, karst_error *error);

/// The lowest id above `id`, or 0 if there is none. Start from 0.
KARST_API int32_t karst_snapshot_next_rule(const karst_snapshot *snapshot, int32_t id);

/// Fills `rule`, whose `size` you have set. False if the world has no such id.
KARST_API bool karst_snapshot_rule(const karst_snapshot *snapshot, int32_t id, karst_rule *rule);

/// As karst_world_paint_default(), but by rules that suit the present relief, and that take the
/// place of any with their names. The base becomes grass, but for hand paint that lies over rules.
KARST_API karst_result karst_world_paint_default_rules(karst_world *world, karst_error *error);

/// Rules see the sea, and water that is 5 cm deep or more, as the last edit there left it. Ticks
/// move no shore, so flowing water costs rules nothing and leaves the ground's hash alone. This
/// takes in all the water as it is now.
KARST_API karst_result karst_world_update_shores(karst_world *world, karst_error *error);

#endif
