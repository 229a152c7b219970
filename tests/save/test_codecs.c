// The codings of tiles and bricks: exact for any bytes, safe on damaged ones, and small.
#include <zstd.h>

#include "base/noise.h"
#include "field/brick.h"
#include "land/codecs.h"
#include "saves.h"

// Buffers have their exact sizes, so that ASan sees any overrun. Returns the coded size.
static size_t round_trip(const ks_codec *codec, const void *block, size_t size, uint64_t *seed) {
    uint8_t *coded = malloc(size + codec->slack + !size), *back = malloc(size + !size);
    const size_t bytes = codec->encode(block, size, coded);
    assert_true(bytes <= size + codec->slack);
    assert_true(codec->decode(coded, bytes, back, size));
    assert_true(memcmp(back, block, size) == 0);
    for (int i = 0; i < 3 && bytes > 1; i++) {
        const size_t kept = i ? bytes : (size_t)test_integer(seed, 1, (int32_t)bytes - 1);
        uint8_t *damaged = memcpy(malloc(kept), coded, kept);
        if (i)
            damaged[test_integer(seed, 0, i == 1 ? 1 : (int32_t)kept - 1)] ^=
                test_integer(seed, 1, 255);
        codec->decode(damaged, kept, back, size);
        free(damaged);
    }
    free(coded);
    free(back);
    return bytes;
}

// From 0 to 1: smooth, noisy, stepped or clipped ground, by the seed.
static void make_tile(uint64_t *seed, double *tile) {
    const double width = test_uniform(seed, 2, 200), relief = pow(10, test_uniform(seed, -4, 0.7));
    const double noise = pow(10, test_uniform(seed, -7, 0)),
                 steps = pow(10, test_uniform(seed, 0, 7));
    const double middle = test_uniform(seed, 0, 1);
    const uint64_t kind = ks_random(seed);
    for (int32_t i = 0; i < 4096; i++) {
        const double value = middle + relief * ks_noise2(kind, (i & 63) / width, (i >> 6) / width) +
                             noise * test_uniform(seed, -1, 1);
        tile[i] = ks_fclamp(round(value * steps) / steps, 0, 1);
    }
}

TEST(tiles_come_back_bit_for_bit) {
    uint64_t seed = 1;
    double tile[4096];
    uint16_t heights[4096];
    uint8_t bytes[4096];
    for (int round = 0; round < 300; round++) {
        make_tile(&seed, tile);
        for (int32_t i = 0; i < 4096; i++) {
            heights[i] = (uint16_t)(tile[i] * 65535);
            bytes[i] = (uint8_t)(tile[i] * 255);
        }
        round_trip(&ks_height_tile_codec, heights, sizeof heights, &seed);
        round_trip(&ks_byte_tile_codec, bytes, sizeof bytes, &seed);
        round_trip(&ks_height_tile_codec, heights, round % 5, &seed);
        round_trip(&ks_byte_tile_codec, bytes, round % 5, &seed);
    }
    for (int32_t i = 0; i < 4096; i++) heights[i] = (i ^ i >> 6) & 1 ? 65535 : 0;
    round_trip(&ks_height_tile_codec, heights, sizeof heights, &seed);
}

TEST(heights_from_eight_bits_cost_what_eight_bits_would) {
    uint64_t seed = 2;
    uint16_t small[4096], spread[4096];
    for (int32_t i = 0; i < 4096; i++) {
        small[i] = (uint16_t)(128 + 120 * ks_noise2(3, (i & 63) / 9.0, (i >> 6) / 9.0));
        spread[i] = small[i] * 257;
    }
    const size_t plain = round_trip(&ks_height_tile_codec, small, sizeof small, &seed);
    assert_true(plain < 2048);
    assert_true(round_trip(&ks_height_tile_codec, spread, sizeof spread, &seed) < plain + 100);
}

TEST(bricks_come_back_bit_for_bit) {
    karst_context *context = test_context(NULL, 1);
    uint64_t seed = 3;
    for (int round = 0; round < 1000; round++) {
        ks_brick_planes planes;
        for (int32_t p = 0; p < KS_PLANES; p++) {
            const double width = test_uniform(&seed, 0.3, 30),
                         steep = pow(10, test_uniform(&seed, -3, 2));
            const double shift = test_uniform(&seed, -3, 3);
            for (int32_t i = 0; i < KS_BRICK_SAMPLES; i++)
                planes.plane[p][i] =
                    ks_encode(shift + steep * ks_noise3(seed, (i & 7) / width, (i >> 6) / width,
                                                        (i >> 3 & 7) / width));
        }
        const ks_block *block;
        assert_true(ks_brick_pack(context, &planes, &block));
        if (block) round_trip(&ks_brick_codec, ks_block_data(block), block->size, &seed);
        ks_block_release(context, block);
        round_trip(&ks_brick_codec, &planes, round % 2 ? 520 : round % 12,
                   &seed); // Not bricks at all.
    }
    karst_context_release(context);
}

static void note_bytes(void *user, const karst_file_content *content) {
    karst_file_content *wanted = user;
    if (strcmp(content->tag, wanted->tag) == 0) *wanted = *content;
}

// Its index entries included.
static double stored_bytes(const karst_world *world, const char *tag) {
    const karst_snapshot *snapshot = karst_world_snapshot(world);
    karst_file_content content = {0};
    memcpy(content.tag, tag, 4);
    assert_ok(karst_snapshot_save(snapshot, test_path("size.karst"), NULL, &test_error));
    assert_ok(karst_file_inspect(snapshot->context, test_path("size.karst"), NULL, note_bytes,
                                 &content, &test_error));
    assert_true(content.stored_bytes > 0);
    return (double)content.stored_bytes;
}

static bool gather_planes(void *user, ks_key key, const ks_block *block) {
    (void)key;
    saved *planes = user;
    memcpy(planes->data + planes->size, ks_brick_of(block) + 1, block->size - sizeof(ks_brick));
    planes->size += block->size - sizeof(ks_brick);
    return true;
}

TEST(bricks_take_at_most_seven_tenths_of_zstd_on_their_planes) {
    karst_world *world = scene_world(NULL, 65, 100);
    const size_t room = 4 << 20;
    saved planes = {malloc(2 * room), 0};
    ks_tree_visit(karst_world_snapshot(world)->trees[KS_BRICKS], ks_span_all(), gather_planes,
                  &planes);
    const size_t peer = ZSTD_compress(planes.data + room, room, planes.data, planes.size, 3);
    assert_false(ZSTD_isError(peer));
    assert_true(stored_bytes(world, "BRIK") <= 0.70 * (double)peer);
    free(planes.data);
    karst_world_destroy(world);
}

TEST(real_heights_take_at_most_three_quarters_of_a_png) {
    const double best_png =
        1124166; // Of this map, by the best of three filters under libdeflate 10.
    const saved raw = saved_read(test_data_path("mountains_1024_le.raw"));
    karst_world_def def = karst_world_def_default();
    def.width = def.height = 1024;
    karst_world *world;
    assert_ok(karst_world_create(&def, &world, &test_error));
    assert_ok(karst_world_write_heights(world, (karst_rect){0, 0, 1024, 1024}, (void *)raw.data,
                                        &test_error));
    assert_true(stored_bytes(world, "HGHT") <= 0.75 * best_png);
    free(raw.data);
    karst_world_destroy(world);
}

TEST_MAIN(T(tiles_come_back_bit_for_bit), T(heights_from_eight_bits_cost_what_eight_bits_would),
          T(bricks_come_back_bit_for_bit),
          T(bricks_take_at_most_seven_tenths_of_zstd_on_their_planes),
          T(real_heights_take_at_most_three_quarters_of_a_png))
