// clamps.c: builds and flattens piles of clamps, and keeps KS_BRICKS equal to them.
#include "field/clamps.h"

#include "land/layout.h"
#include "store/bulk.h"

static const ks_brick *brick_in(const ks_clamp_entry *entry) {
    return entry ? (const ks_brick *)(entry + 1) : ks_brick_of(NULL);
}

static ks_clamp_kind kind_of(const ks_clamp_entry *entry) {
    return (ks_clamp_kind)(entry->owner >> 16);
}

const ks_clamp_entry *ks_pile_next(const ks_block *pile, const ks_clamp_entry *entry) {
    const uint8_t *first = ks_block_data(pile);
    if (!entry) return (const ks_clamp_entry *)first;
    const uint8_t *next = (const uint8_t *)(entry + 1) + entry->size;
    return next < first + pile->size ? (const ks_clamp_entry *)next : NULL;
}

const ks_clamp_entry *ks_pile_find(const ks_block *pile, uint32_t owner) {
    const ks_clamp_entry *entry = ks_pile_next(pile, NULL);
    while (entry && entry->owner != owner) entry = ks_pile_next(pile, entry);
    return entry;
}

void ks_clamp_unpack(const ks_clamp_entry *entry, ks_brick_planes *planes) {
    ks_brick_read(brick_in(entry), planes);
}

bool ks_pile_with(karst_context *context, const ks_block *pile, uint32_t owner,
                  const ks_brick_planes *planes, const ks_block **made) {
    *made = NULL;
    const ks_block *brick = NULL;
    if (planes && !ks_brick_pack(context, planes, &brick)) return false;

    // Measure what lies below the owner and above it.
    size_t below = 0, above = 0;
    for (const ks_clamp_entry *e = NULL; (e = ks_pile_next(pile, e));) {
        if (e->owner < owner) below += sizeof *e + e->size;
        if (e->owner > owner) above += sizeof *e + e->size;
    }
    const ks_clamp_entry entry = {owner, brick ? brick->size : 0};
    const size_t size = below + above + (brick ? sizeof entry + entry.size : 0);
    if (!size) return true;

    ks_block *block = ks_block_new(context, KARST_OWNER_BRICKS, size);
    if (block) {
        const uint8_t *old = ks_block_data(pile);
        uint8_t *out = ks_block_bytes(block);
        if (pile) {
            memcpy(out, old, below);
            memcpy(out + size - above, old + pile->size - above, above);
        }
        if (brick) {
            memcpy(out + below, &entry, sizeof entry);
            memcpy(out + below + sizeof entry, ks_block_data(brick), entry.size);
        }
    }
    ks_block_release(context, brick);
    *made = block;
    return block != NULL;
}

// As in a dig, a sample that is cut out altogether loses its material.
void ks_clamp_compose(ks_brick_planes *restrict lower, const ks_brick_planes *restrict upper) {
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        const uint8_t lo = upper->plane[KS_LO][i], hi = upper->plane[KS_HI][i];
        const uint8_t own = upper->plane[KS_MATERIAL][i], under = lower->plane[KS_MATERIAL][i];
        lower->plane[KS_LO][i] = ks_min8(ks_max8(lower->plane[KS_LO][i], lo), hi);
        lower->plane[KS_HI][i] = ks_min8(ks_max8(lower->plane[KS_HI][i], lo), hi);
        lower->plane[KS_MATERIAL][i] = ((own != 0) | (hi == 0)) ? own : under;
    }
}

void ks_pile_covers(const ks_block *pile, uint8_t covered[KS_BRICK_SAMPLES]) {
    memset(covered, 0, KS_BRICK_SAMPLES);
    for (const ks_clamp_entry *e = NULL; (e = ks_pile_next(pile, e));) {
        if (kind_of(e) != KS_CLAMP_COVER) continue;
        ks_brick_planes cover;
        ks_clamp_unpack(e, &cover);
        for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) covered[i] |= cover.plane[KS_MATERIAL][i];
    }
}

static void hide_covered(const ks_block *pile, ks_brick_planes *buried) {
    uint8_t covered[KS_BRICK_SAMPLES];
    ks_pile_covers(pile, covered);
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++)
        if (covered[i]) ks_brick_reset_sample(buried, i);
}

void ks_pile_flatten(const ks_block *pile, uint32_t first, ks_brick_planes *planes) {
    ks_clamp_unpack(NULL, planes);
    for (const ks_clamp_entry *e = NULL; (e = ks_pile_next(pile, e));) {
        if (e->owner < first || kind_of(e) == KS_CLAMP_COVER) continue;
        ks_brick_planes upper;
        ks_clamp_unpack(e, &upper);
        if (kind_of(e) == KS_CLAMP_BURIED) hide_covered(pile, &upper);
        ks_clamp_compose(planes, &upper);
    }
}

static void flatten_with_hand(const ks_block *pile, const ks_block *hand, ks_brick_planes *planes) {
    ks_pile_flatten(pile, 0, planes);
    if (!hand) return;
    ks_brick_planes upper;
    ks_brick_unpack(hand, &upper);
    ks_clamp_compose(planes, &upper);
}

bool ks_pile_shown(karst_context *context, const ks_block *pile, const ks_block *hand,
                   const ks_block **shown) {
    if (!pile) {
        *shown = ks_block_retain(hand);
        return true;
    }
    ks_brick_planes planes;
    flatten_with_hand(pile, hand, &planes);
    return ks_brick_pack(context, &planes, shown);
}

bool ks_pile_store(karst_snapshot *draft, ks_key key, const ks_block *pile, const ks_block *hand,
                   const ks_block *shown) {
    // The hand's brick may be held only by a channel that is about to lose it.
    ks_block_retain(hand);
    const bool ok = ks_put(draft, KS_CLAMPS, key, ks_block_retain(pile)) &&
                    ks_put(draft, KS_HAND_BRICKS, key, ks_block_retain(pile ? hand : NULL)) &&
                    ks_put(draft, KS_BRICKS, key, ks_block_retain(shown));
    ks_block_release(draft->context, hand);
    return ok;
}

bool ks_pile_put(karst_snapshot *draft, ks_key key, const ks_block *pile, const ks_block *hand) {
    const ks_block *shown;
    if (!ks_pile_shown(draft->context, pile, hand, &shown)) return false;
    const bool ok = ks_pile_store(draft, key, pile, hand, shown);
    ks_block_release(draft->context, shown);
    return ok;
}

bool ks_hand_put(karst_snapshot *draft, ks_key key, const ks_brick_planes *planes) {
    const ks_block *hand;
    if (!ks_brick_pack(draft->context, planes, &hand)) return false;
    const bool ok = ks_pile_put(draft, key, ks_get(draft, KS_CLAMPS, key), hand);
    ks_block_release(draft->context, hand);
    return ok;
}

// Replacing a material.

typedef struct replacement {
    karst_snapshot *draft;
    uint8_t from, to;
} replacement;

// False, with `planes` undefined, if the brick does not have the material.
static bool replace(const replacement *r, const ks_brick *brick, ks_brick_planes *planes) {
    if (r->from < brick->min[KS_MATERIAL] || r->from > brick->max[KS_MATERIAL]) return false;
    ks_brick_read(brick, planes);
    uint8_t *materials = planes->plane[KS_MATERIAL];
    if (!memchr(materials, r->from, KS_BRICK_SAMPLES)) return false;
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++)
        materials[i] = materials[i] == r->from ? r->to : materials[i];
    return true;
}

static bool replace_in_hand(void *user, ks_key key, const ks_block *block) {
    (void)block;
    const replacement *r = user;
    ks_brick_planes planes;
    return !replace(r, ks_brick_of(ks_hand_brick(r->draft, key)), &planes) ||
           ks_hand_put(r->draft, key, &planes);
}

static bool replace_in_pile(void *user, ks_key key, const ks_block *pile) {
    const replacement *r = user;
    karst_snapshot *draft = r->draft;
    for (const ks_clamp_entry *e = NULL; (e = ks_pile_next(pile, e));) {
        ks_brick_planes planes;
        if (kind_of(e) == KS_CLAMP_COVER || !replace(r, brick_in(e), &planes)) continue;
        const ks_block *made;
        const bool ok =
            ks_pile_with(draft->context, ks_get(draft, KS_CLAMPS, key), e->owner, &planes, &made) &&
            ks_pile_put(draft, key, made, ks_hand_brick(draft, key));
        ks_block_release(draft->context, made);
        if (!ok) return false;
    }
    return replace_in_hand(user, key, NULL);
}

bool ks_bricks_replace_material(karst_snapshot *draft, uint8_t from, uint8_t to) {
    replacement r = {draft, from, to};
    return ks_bulk_visit(draft, KS_CLAMPS, ks_span_all(), replace_in_pile, &r) &&
           ks_bulk_visit(draft, KS_BRICKS, ks_span_all(), replace_in_hand, &r);
}

// Files.

// Reads the entry at `offset` of untrusted bytes. False unless it and its brick lie within them.
static bool read_entry(const uint8_t *bytes, size_t size, size_t offset, ks_clamp_entry *entry) {
    if (size - offset < sizeof *entry) return false;
    memcpy(entry, bytes + offset, sizeof *entry);
    return entry->size <= KS_BRICK_BYTES && entry->size <= size - offset - sizeof *entry;
}

static bool pile_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *pile) {
    (void)snapshot;
    const uint8_t *bytes = ks_block_data(pile);
    int64_t last = -1;
    int32_t count = 0;
    for (size_t offset = 0; offset < pile->size; count++) {
        ks_clamp_entry entry;
        if (!read_entry(bytes, pile->size, offset, &entry) || entry.owner <= last ||
            entry.owner > ks_clamp_owner(KS_CLAMP_BURIED, 0) ||
            !ks_brick_valid(key, (const ks_brick *)(bytes + offset + sizeof entry), entry.size))
            return false;
        last = entry.owner;
        offset += sizeof entry + entry.size;
    }
    return count > 0 && count <= KS_MAX_PILE + 1;
}

static bool hand_valid(const karst_snapshot *snapshot, ks_key key, const ks_block *block) {
    (void)snapshot;
    return ks_brick_valid(key, ks_brick_of(block), block->size);
}

static bool shows_as_stored(void *user, ks_key key, const ks_block *pile) {
    const karst_snapshot *snapshot = *(const karst_snapshot **)user;
    ks_brick_planes expected, stored;
    flatten_with_hand(pile, ks_get(snapshot, KS_HAND_BRICKS, key), &expected);
    ks_brick_unpack(ks_get(snapshot, KS_BRICKS, key), &stored);
    return memcmp(&expected, &stored, sizeof stored) == 0;
}

static bool has_pile(void *user, ks_key key, const ks_block *hand) {
    (void)hand;
    return ks_get(*(const karst_snapshot **)user, KS_CLAMPS, key) != NULL;
}

static karst_result check(const karst_snapshot *snapshot, karst_error *error) {
    // A mismatch does no harm to a reader, so it is not worth reading every page for.
    if (snapshot->capped) return KARST_OK;
    if (ks_tree_scan(snapshot->trees[KS_CLAMPS], ks_span_all(), shows_as_stored,
                     (void *)&snapshot) &&
        ks_tree_scan(snapshot->trees[KS_HAND_BRICKS], ks_span_all(), has_pile, (void *)&snapshot))
        return KARST_OK;
    return KS_FAIL(error, KARST_ERR_DAMAGED,
                   "the volume edits do not match the modifiers and tunnels that made them");
}

// Each brick is coded as in KS_BRICKS, with its coded length in the high half of the entry's
// `size`. A pile that gets no shorter is stored as it is.
static size_t encode(const uint8_t *block, size_t size, uint8_t *out) {
    size_t read = 0, written = 0;
    for (ks_clamp_entry entry; read_entry(block, size, read, &entry);) {
        const size_t coded = ks_brick_codec.encode(block + read + sizeof entry, entry.size,
                                                   out + written + sizeof entry);
        read += sizeof entry + entry.size;
        entry.size |= (uint32_t)coded << 16;
        memcpy(out + written, &entry, sizeof entry);
        written += sizeof entry + coded;
    }
    if (read == size && written < size) return written;
    memcpy(out, block, size);
    return size;
}

static bool decode(const uint8_t *in, size_t in_size, uint8_t *block, size_t size) {
    if (in_size == size) {
        memcpy(block, in, size);
        return true;
    }
    size_t read = 0, written = 0;
    for (ks_clamp_entry entry; in_size - read >= sizeof entry && size - written >= sizeof entry;) {
        memcpy(&entry, in + read, sizeof entry);
        const size_t coded = entry.size >> 16;
        entry.size &= 0xffff;
        memcpy(block + written, &entry, sizeof entry);
        read += sizeof entry;
        written += sizeof entry;
        if (coded > in_size - read || entry.size > size - written ||
            !ks_brick_codec.decode(in + read, coded, block + written, entry.size))
            return false;
        read += coded;
        written += entry.size;
    }
    return read == in_size && written == size;
}

static karst_box extent(const karst_snapshot *snapshot, ks_key key, const ks_block *before,
                        const ks_block *after) {
    (void)before, (void)after;
    return ks_samples_box(ks_brick_samples((ks_span){key, key}), ks_layout_of(snapshot)->cell);
}

static const ks_codec pile_codec = {0, encode, decode};

static const ks_stored stored[] = {
    {KS_CLAMPS, KS_TAG('C', 'L', 'M', 'P'), "the ground of modifiers and tunnels",
     KARST_CHANGE_VOLUME, (sizeof(ks_clamp_entry) + KS_BRICK_BYTES) * (KS_MAX_PILE + 1), pile_valid,
     extent, &pile_codec},
    {KS_HAND_BRICKS, KS_TAG('H', 'B', 'R', 'K'), "volume edits over modifiers and tunnels",
     KARST_CHANGE_VOLUME, KS_BRICK_BYTES, hand_valid, extent, &ks_brick_codec},
};

const ks_module ks_clamps_module = {stored, KS_COUNT(stored), NULL, check, NULL, NULL};
