// crowd.c: squares are two spacings wide, so at most four hold a plant's neighbours.
#include "foliage/crowd.h"

static int32_t square_of(const ks_crowd *crowd, double metres) {
    return ks_floor(metres / crowd->square_m);
}

bool ks_crowd_add(ks_crowd *crowd, karst_point at, const ks_kind *kind) {
    const double spacing_m = ks_fclamp(kind->spacing_m, KS_CLOSEST_PLANTS_M, crowd->spacing_m);
    karst_context *context = crowd->snapshot->context;
    ks_map_entry *square = ks_map_add(
        context, &crowd->squares, ks_map_key_xz(square_of(crowd, at.x), square_of(crowd, at.z)));
    if (!square ||
        !KS_PUSH(context, crowd->plants, (ks_neighbour){at, spacing_m, (size_t)square->number}))
        return false;
    square->number = crowd->plants.count;
    return true;
}

static bool gather_one(ks_crowd *crowd, const ks_plant *plant) {
    if (!ks_plant_within(crowd->box, plant->ground) || ks_local_id(plant->id) >= crowd->below_id)
        return true;
    return ks_crowd_add(crowd, plant->ground, ks_kind_of(crowd->snapshot, plant->kind));
}

static bool gather_plants(void *user, ks_key key, const ks_block *block) {
    (void)key;
    const ks_plant *plants = ks_block_data(block);
    for (size_t i = 0; i < ks_plant_count(block); i++)
        if (!gather_one(user, &plants[i])) return false;
    return true;
}

// A plant that is set aside keeps its room.
static bool gather_homes(void *user, ks_key key, const ks_block *block) {
    (void)key;
    const ks_home *homes = ks_block_data(block);
    for (size_t i = 0; i < ks_home_count(block); i++)
        if (!gather_one(user, &homes[i].plant)) return false;
    return true;
}

bool ks_crowd_start(ks_crowd *crowd, const karst_snapshot *snapshot, const ks_kind *kind,
                    karst_box box, uint64_t below_id) {
    const double spacing = ks_fmax(kind->spacing_m, KS_CLOSEST_PLANTS_M);
    *crowd = (ks_crowd){.snapshot = snapshot,
                        .box = ks_box_grow(box, spacing),
                        .below_id = below_id,
                        .spacing_m = spacing,
                        .square_m = ks_fmax(2.0 * spacing, 0.1)};
    const ks_span tiles = ks_plant_tiles_under(crowd->box);
    return ks_tree_scan(snapshot->trees[KS_PLANTS], tiles, gather_plants, crowd) &&
           ks_tree_visit(snapshot->trees[KS_PLANT_HOMES], tiles, gather_homes, crowd);
}

bool ks_crowd_has_room(const ks_crowd *crowd, karst_point at) {
    const karst_box near = ks_box_grow((karst_box){at, at}, crowd->spacing_m);
    for (int32_t z = square_of(crowd, near.min.z); z <= square_of(crowd, near.max.z); z++) {
        for (int32_t x = square_of(crowd, near.min.x); x <= square_of(crowd, near.max.x); x++) {
            const ks_map_entry *square = ks_map_find(&crowd->squares, ks_map_key_xz(x, z));
            for (size_t next = square ? (size_t)square->number : 0; next;) {
                const ks_neighbour *other = &crowd->plants.items[next - 1];
                const karst_point apart = ks_sub(other->at, at);
                if (ks_dot(apart, apart) < other->spacing_m * other->spacing_m) return false;
                next = other->next;
            }
        }
    }
    return true;
}

void ks_crowd_free(ks_crowd *crowd) {
    ks_map_free(crowd->snapshot->context, &crowd->squares);
    ks_free(crowd->snapshot->context, crowd->plants.items);
}
