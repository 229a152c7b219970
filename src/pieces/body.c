// body.c: a piece as bytes. They are a header, the names of its materials and of its kinds of
// plant, its plants, and its bricks with their keys. Plants and bricks are laid out as a world
// stores them.
#include "pieces/body.h"

#include <stdlib.h>

#include "land/layout.h"
#include "land/materials.h"

#define TAG "KPC1"
#define NAME_BYTES 64

typedef struct header {
    char tag[4];
    uint32_t bytes; // With the header.
    uint64_t hash;  // Of all after this field.
    double cell;
    uint32_t materials, kinds, plants, bricks;
} header;

#define HASHED_FROM offsetof(header, cell)

typedef struct name {
    uint8_t id;
    char text[NAME_BYTES];
} name;

void ks_body_free(ks_body *body) {
    ks_free(body->context, body->bricks.items);
    ks_free(body->context, body->plants.items);
}

int ks_key_order(const void *a, const void *b) {
    const ks_key *p = a, *q = b;
    if (p->y != q->y) return p->y < q->y ? -1 : 1;
    if (p->z != q->z) return p->z < q->z ? -1 : 1;
    return (p->x > q->x) - (p->x < q->x);
}

const ks_body_brick *ks_body_find(const ks_body *body, ks_key key) {
    return bsearch(&key, body->bricks.items, body->bricks.count, sizeof(ks_body_brick),
                   ks_key_order);
}

ks_span ks_body_bricks(const ks_body *body) {
    ks_span span = ks_span_none();
    for (size_t i = 0; i < body->bricks.count; i++)
        span = ks_span_join(span, (ks_span){body->bricks.items[i].key, body->bricks.items[i].key});
    return span;
}

static void copy_brick(const ks_body_brick *brick, ks_span samples, uint8_t *values,
                       uint8_t *materials) {
    const ks_span part = ks_span_meet(samples, ks_brick_samples((ks_span){brick->key, brick->key}));
    const int32_t width = samples.max.x - samples.min.x + 1,
                  depth = samples.max.z - samples.min.z + 1;
    const size_t count = (size_t)(part.max.x - part.min.x) + 1;
    for (ks_key at = part.min; at.y <= part.max.y; at.y++) {
        for (at.z = part.min.z; at.z <= part.max.z; at.z++) {
            const int32_t from = ks_brick_index(at.x & 7, at.y & 7, at.z & 7);
            const int32_t to = ((at.y - samples.min.y) * depth + at.z - samples.min.z) * width +
                               at.x - samples.min.x;
            memcpy(values + to, brick->samples.value + from, count);
            if (materials) memcpy(materials + to, brick->samples.material + from, count);
        }
    }
}

void ks_body_read(const ks_body *body, ks_span samples, uint8_t *values, uint8_t *materials) {
    const int32_t count = (samples.max.x - samples.min.x + 1) *
                          (samples.max.y - samples.min.y + 1) * (samples.max.z - samples.min.z + 1);
    memset(values, 0, (size_t)count);
    if (materials) memset(materials, 0, (size_t)count);
    const ks_span bricks = ks_span_shift(samples, KS_BRICK_SHIFT);
    for (ks_key key = bricks.min; key.y <= bricks.max.y; key.y++) {
        for (key.z = bricks.min.z; key.z <= bricks.max.z; key.z++) {
            for (key.x = bricks.min.x; key.x <= bricks.max.x; key.x++) {
                const ks_body_brick *brick = ks_body_find(body, key);
                if (brick) copy_brick(brick, samples, values, materials);
            }
        }
    }
}

bool ks_body_is_too_large(ks_span bricks, size_t count) {
    const int32_t side = ks_max(bricks.max.y - bricks.min.y,
                                ks_max(bricks.max.x - bricks.min.x, bricks.max.z - bricks.min.z));
    return count > KARST_MAX_PIECE_BRICKS || side >= KARST_MAX_PIECE_SIDE_CELLS / KS_BRICK;
}

// Writing.

typedef struct writer {
    karst_context *context;
    bool ok;
    KS_VEC(uint8_t) bytes;
} writer;

static void put(writer *w, const void *data, size_t bytes) {
    w->ok = w->ok && KS_RESERVE(w->context, w->bytes, w->bytes.count + bytes);
    if (!w->ok || !bytes) return;
    memcpy(w->bytes.items + w->bytes.count, data, bytes);
    w->bytes.count += bytes;
}

// The records of materials and of kinds both start with their name. A removed one has none.
static uint32_t put_names(writer *w, const karst_snapshot *snapshot, ks_channel channel,
                          const bool used[256]) {
    uint32_t count = 0;
    for (int32_t id = 1; id < 256; id++) {
        if (!used[id]) continue;
        const char *text = channel == KS_MATERIALS ? (const char *)ks_material_of(snapshot, id)
                                                   : (const char *)ks_kind_of(snapshot, id);
        name entry = {.id = (uint8_t)id};
        if (text) memcpy(entry.text, text, NAME_BYTES);
        put(w, &entry, sizeof entry);
        count++;
    }
    return count;
}

bool ks_body_brick_pack(karst_context *context, const ks_body_brick *brick,
                        const ks_block **block) {
    ks_brick_planes planes;
    memcpy(planes.plane[KS_LO], brick->samples.value, KS_BRICK_SAMPLES);
    memset(planes.plane[KS_HI], 255, KS_BRICK_SAMPLES);
    memcpy(planes.plane[KS_MATERIAL], brick->samples.material, KS_BRICK_SAMPLES);
    return ks_brick_pack(context, &planes, block);
}

static void put_brick(writer *w, const ks_body_brick *brick) {
    const ks_block *block = NULL;
    w->ok = w->ok && ks_body_brick_pack(w->context, brick, &block);
    put(w, &brick->key, sizeof brick->key);
    if (block) put(w, ks_block_data(block), block->size);
    ks_block_release(w->context, block);
}

void *ks_body_encode(const ks_body *body, const karst_snapshot *snapshot, size_t *bytes) {
    bool materials[256] = {false}, kinds[256] = {false};
    for (size_t b = 0; b < body->bricks.count; b++)
        for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++)
            materials[body->bricks.items[b].samples.material[i]] = true;
    for (size_t i = 0; i < body->plants.count; i++) kinds[body->plants.items[i].kind] = true;

    writer w = {.context = body->context, .ok = true};
    header head = {.cell = body->cell,
                   .plants = (uint32_t)body->plants.count,
                   .bricks = (uint32_t)body->bricks.count};
    put(&w, &head, sizeof head);
    head.materials = put_names(&w, snapshot, KS_MATERIALS, materials);
    head.kinds = put_names(&w, snapshot, KS_PLANT_KINDS, kinds);
    put(&w, body->plants.items, body->plants.count * sizeof(ks_plant));
    for (size_t b = 0; b < body->bricks.count; b++) put_brick(&w, &body->bricks.items[b]);
    if (!w.ok || w.bytes.count > UINT32_MAX) {
        ks_free(w.context, w.bytes.items);
        return NULL;
    }

    // The header is whole only now, and its hash covers its own end.
    memcpy(head.tag, TAG, sizeof head.tag);
    head.bytes = (uint32_t)w.bytes.count;
    memcpy(w.bytes.items, &head, sizeof head);
    head.hash = ks_hash_bytes(w.bytes.items + HASHED_FROM, head.bytes - HASHED_FROM, 0);
    memcpy(w.bytes.items, &head, sizeof head);
    *bytes = head.bytes;
    return w.bytes.items;
}

// Reading.

typedef struct reader {
    const karst_snapshot *snapshot;
    const uint8_t *next, *end;
    uint8_t materials[256], kinds[256]; // The world's id for each of the piece's, or 0.
} reader;

static karst_result damaged(const char *what, karst_error *error) {
    return KS_FAIL(error, KARST_ERR_DAMAGED, "the piece's data is damaged: %s", what);
}

static bool take(reader *r, void *out, size_t bytes) {
    if (bytes > (size_t)(r->end - r->next)) return false;
    memcpy(out, r->next, bytes);
    r->next += bytes;
    return true;
}

static bool take_name(reader *r, name *entry) {
    return take(r, entry, sizeof *entry) && entry->id && !entry->text[NAME_BYTES - 1];
}

// As for a clip, a material goes by its name, or by its id if it has been renamed since.
static karst_result read_names(reader *r, const header *head, karst_error *error) {
    name entry;
    for (uint32_t i = 0; i < head->materials; i++) {
        if (!take_name(r, &entry)) return damaged("a material's name", error);
        const int32_t named = karst_snapshot_find_material(r->snapshot, entry.text);
        r->materials[entry.id] =
            named && ks_is_built(named) == ks_is_built(entry.id) ? (uint8_t)named : entry.id;
        if (entry.text[0]) KS_TRY(ks_material_require(r->snapshot, r->materials[entry.id], error));
    }
    for (uint32_t i = 0; i < head->kinds; i++) {
        if (!take_name(r, &entry)) return damaged("the name of a kind of plant", error);
        const int32_t named = karst_snapshot_find_plant_kind(r->snapshot, entry.text);
        r->kinds[entry.id] = named                               ? (uint8_t)named
                             : ks_kind_of(r->snapshot, entry.id) ? entry.id
                                                                 : 0;
    }
    return KARST_OK;
}

// Plants of a kind that the world lacks are left out.
static karst_result read_plant(reader *r, ks_body *body, karst_error *error) {
    ks_plant plant;
    if (!take(r, &plant, sizeof plant) || !ks_plant_is_sound(&plant))
        return damaged("a plant", error);
    plant.kind = r->kinds[plant.kind];
    return !plant.kind || KS_PUSH(body->context, body->plants, plant) ? KARST_OK
                                                                      : KS_NO_MEMORY(error);
}

static karst_result read_brick(reader *r, ks_body *body, bool *solid, karst_error *error) {
    ks_key key;
    ks_brick summary;
    if (!take(r, &key, sizeof key) || !take(r, &summary, sizeof summary))
        return damaged("it ends too soon", error);
    const ks_brick *brick = (const ks_brick *)(r->next - sizeof summary);
    size_t plane_bytes = 0;
    for (int32_t p = 0; p < KS_PLANES; p++)
        plane_bytes += summary.min[p] != summary.max[p] ? KS_BRICK_SAMPLES : 0;
    const size_t count = body->bricks.count;
    if (plane_bytes > (size_t)(r->end - r->next) ||
        !ks_brick_valid(key, brick, sizeof summary + plane_bytes) || summary.min[KS_HI] != 255 ||
        (count && ks_key_order(&body->bricks.items[count - 1], &key) >= 0))
        return damaged("a brick", error);
    r->next += plane_bytes;
    *solid |= summary.max[KS_LO] >= KS_SOLID;

    if (!KS_RESERVE(body->context, body->bricks, count + 1)) return KS_NO_MEMORY(error);
    ks_body_brick *out = &body->bricks.items[body->bricks.count++];
    ks_brick_planes planes;
    ks_brick_read(brick, &planes);
    out->key = key;
    memcpy(out->samples.value, planes.plane[KS_LO], KS_BRICK_SAMPLES);
    for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++) {
        out->samples.material[i] = r->materials[planes.plane[KS_MATERIAL][i]];
        if (!out->samples.material[i]) return damaged("a sample's material", error);
    }
    return KARST_OK;
}

karst_result ks_body_decode(const karst_snapshot *snapshot, const void *data, size_t bytes,
                            ks_body *body, size_t *used, karst_error *error) {
    *body = (ks_body){.context = snapshot->context, .cell = ks_layout_of(snapshot)->cell};
    if (!data) return KS_FAIL(error, KARST_ERR_ARGUMENT, "the piece's data is NULL");
    const uint8_t *start = data;
    reader r = {.snapshot = snapshot, .next = start, .end = start + bytes};
    header head;
    if (!take(&r, &head, sizeof head) || memcmp(head.tag, TAG, sizeof head.tag) != 0)
        return KS_FAIL(error, KARST_ERR_DAMAGED, "this is not the data of a piece");
    if (head.bytes < sizeof head || head.bytes > bytes) return damaged("it ends too soon", error);
    if (head.hash != ks_hash_bytes(start + HASHED_FROM, head.bytes - HASHED_FROM, 0))
        return damaged("its checksum is wrong", error);
    if (head.bricks > KARST_MAX_PIECE_BRICKS) return damaged("it is too large", error);
    if (head.cell != body->cell)
        return KS_FAIL(error, KARST_ERR_ARGUMENT,
                       "the piece has cells of %g m, but the world has cells of %g m", head.cell,
                       body->cell);
    r.end = start + head.bytes;
    *used = head.bytes;

    KS_TRY(read_names(&r, &head, error));
    for (uint32_t i = 0; i < head.plants; i++) KS_TRY(read_plant(&r, body, error));
    bool solid = false;
    for (uint32_t i = 0; i < head.bricks; i++) KS_TRY(read_brick(&r, body, &solid, error));
    if (!solid) return damaged("it holds no ground", error);
    if (r.next != r.end) return damaged("it goes on after its last brick", error);
    return ks_body_is_too_large(ks_body_bricks(body), head.bricks)
               ? damaged("it is too large", error)
               : KARST_OK;
}

karst_result ks_body_decode_one(const karst_snapshot *snapshot, const void *data, size_t bytes,
                                ks_body *body, karst_error *error) {
    size_t used = 0;
    KS_TRY(ks_body_decode(snapshot, data, bytes, body, &used, error));
    return used == bytes ? KARST_OK
                         : KS_FAIL(error, KARST_ERR_ARGUMENT,
                                   "the data goes on after its first piece: give one at a time");
}
