// piles.h: how a modifier or a road draws its clamps (see field/clamps.h), and takes them away.
// Each call costs by the bricks that it is given. After a failure the draft is partly changed.
#ifndef KS_VOLUME_PILES_H
#define KS_VOLUME_PILES_H

#include "field/clamps.h"
#include "tools/volume/shape.h"

// Both functions run on any thread, and must not read the draft's bricks.
typedef struct ks_clamp_source {
    uint32_t owner;
    ks_span bricks; // What it had in these is replaced. Elsewhere it stays.
    // Asked of large spans first, and last of single bricks. KS_MISSES means that it has nothing.
    ks_cover (*cover)(const void *user, ks_span bricks);
    // Changes `planes`, which start as a brick that changes nothing. `cover` is that brick's.
    // All bricks for which it is KS_ENGULFS must come out alike.
    void (*draw)(const void *user, ks_key key, ks_cover cover, ks_brick_planes *planes);
    const void *user;
} ks_clamp_source;

// Bricks that come out as they were stay shared. Fails past KS_MAX_PILE.
karst_result ks_clamps_draw(karst_snapshot *draft, const ks_clamp_source *source,
                            karst_error *error);

// Whether a pile is past KS_MAX_PILE, and the error for that.
bool ks_pile_is_crowded(const ks_block *pile);
karst_result ks_refuse_crowd(karst_error *error);

// Cuts a span of several keys across its longest side, and gives the second half.
ks_span ks_span_halve(ks_span *span);

// For `draw`, with `ramp` for the inside of a shape. Added ground has `material` wherever the ramp
// holds any volume.
void ks_clamp_carve(ks_brick_planes *planes, const uint8_t *ramp);
void ks_clamp_add(ks_brick_planes *planes, const uint8_t *ramp, uint8_t material);

// The rest are false when out of memory.
bool ks_clamps_erase(karst_snapshot *draft, uint32_t owner, ks_span bricks);

// Turns an owner's clamps into hand edits. The ground stays as it shows, so what higher owners have
// changed of them stays changed.
bool ks_clamps_apply(karst_snapshot *draft, uint32_t owner, ks_span bricks);

// Buries the hand edits that lie under the owner `cover`. They are hidden wherever any cover lies,
// and show elsewhere. Later hand edits lie on top.
bool ks_hand_bury(karst_snapshot *draft, uint32_t cover, ks_span bricks);

// Makes what is buried, but under no cover, hand edits again. The ground stays as it shows.
bool ks_hand_unbury(karst_snapshot *draft, ks_span bricks);

// Takes the owner `cover` away. What it claimed, and no other cover claims, is a hand edit again.
bool ks_cover_remove(karst_snapshot *draft, uint32_t cover);

#endif
