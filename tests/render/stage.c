#include "stage.h"

#include "render/png.h"

stage stage_shared;

void stage_open(stage *s) {
    memset(s, 0, sizeof *s);
    assert_ok(kr_offscreen_open(&s->offscreen, &test_error));
    s->world = test_flat_world(&s->heap);
    const karst_snapshot *snapshot = karst_world_snapshot(s->world);
    assert_ok(karst_renderer_create(karst_snapshot_context(snapshot), &s->renderer, &test_error));
    stage_reset(s);
}

void stage_close(stage *s) {
    karst_renderer_destroy(s->renderer);
    karst_world_destroy(s->world);
    kr_offscreen_close(&s->offscreen);
    assert_int_equal(s->heap.live_bytes, 0);
}

int stage_set_up(void **state TEST_UNUSED) {
    stage_open(&stage_shared);
    return 0;
}

int stage_tear_down(void **state TEST_UNUSED) {
    stage_close(&stage_shared);
    return 0;
}

void put_png(const char *name, const uint8_t *rgba, int32_t width, int32_t height) {
    karst_context *context = karst_snapshot_context(karst_world_snapshot(stage_shared.world));
    karst_output *output = NULL;
    assert_ok(karst_output_begin(context, test_path(name), &output, &test_error));
    assert_ok(kr_png_write(context, output, rgba, width, height, &test_error));
    assert_ok(karst_output_commit(output, &test_error));
}

void stage_reset(stage *s) {
    karst_renderer_release_all(s->renderer);
    assert_ok(
        karst_renderer_set_world(s->renderer, karst_world_snapshot(s->world), NULL, &test_error));
    s->frame = karst_frame_def_default(STAGE_WIDTH, STAGE_HEIGHT);
    s->frame.quality = KARST_QUALITY_LOW;
    s->frame.haze = 0.0;
}

void block_make(block *made, karst_box box, uint8_t material) {
    memset(made, 0, sizeof *made);
    const double size[3] = {box.max.x - box.min.x, box.max.y - box.min.y, box.max.z - box.min.z};
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2, high = face % 2, u = (axis + 1) % 3, v = (axis + 2) % 3;
        for (int corner = 0; corner < 4; corner++) {
            const int i = 4 * face + corner;
            made->positions[3 * i + axis] = (float)(high * size[axis]);
            made->positions[3 * i + u] = (float)((corner & 1) * size[u]);
            made->positions[3 * i + v] = (float)((corner >> 1) * size[v]);
            made->normals[3 * i + axis] = high ? 1.0F : -1.0F;
            made->weights[4 * i] = 255;
        }
        const int corners[6] = {0, 1, 3, 0, 3, 2};
        for (int i = 0; i < 6; i++)
            made->indices[6 * face + i] = (uint16_t)(4 * face + corners[high ? i : 5 - i]);
    }
    made->part = (karst_mesh_part){0, 36, {material, 0, 0, 0}, KARST_PART_SURFACE};
    made->mesh =
        (karst_mesh){.origin = box.min,
                     .unit_m = exp2(ceil(log2(fmax(fmax(size[0], size[1]), size[2]))) - 15.0),
                     .bounds = box,
                     .vertex_count = 24,
                     .index_count = 36,
                     .part_count = 1,
                     .index_bytes = 2,
                     .indices = made->indices,
                     .parts = &made->part,
                     .positions = made->positions,
                     .normals = made->normals,
                     .weights = made->weights};
}

void stage_add_block(stage *s, uint64_t id, karst_box box, uint8_t material) {
    block made;
    block_make(&made, box, material);
    assert_ok(karst_renderer_upload_ground(s->renderer, id, &made.mesh, &test_error));
    assert_true(karst_renderer_show(s->renderer, id, true));
}

void stage_draw(stage *s) {
    s->report.size = sizeof s->report;
    assert_ok(
        kr_offscreen_draw(&s->offscreen, s->renderer, s->frame, s->rgba, &s->report, &test_error));
}

void stage_look(stage *s, karst_point eye, karst_point target) {
    s->frame.camera.eye = eye;
    s->frame.camera.target = target;
    stage_draw(s);
}

color picture_color(const uint8_t *rgba, int width, int x, int y, int reach) {
    color mean = {0, 0, 0};
    const double count = (2.0 * reach + 1.0) * (2.0 * reach + 1.0);
    for (int j = y - reach; j <= y + reach; j++)
        for (int i = x - reach; i <= x + reach; i++) {
            const uint8_t *pixel = rgba + 4 * (j * width + i);
            mean.r += pixel[0] / count, mean.g += pixel[1] / count, mean.b += pixel[2] / count;
        }
    return mean;
}

color stage_color(const stage *s, karst_point at, int reach) {
    double x = 0.0, y = 0.0;
    assert_true(karst_camera_project(&s->frame.camera, STAGE_WIDTH, STAGE_HEIGHT, at, &x, &y));
    assert_true(x >= reach && x < STAGE_WIDTH - reach && y >= reach && y < STAGE_HEIGHT - reach);
    return picture_color(s->rgba, STAGE_WIDTH, (int)x, (int)y, reach);
}

int stage_changes(const stage *s, const uint8_t *before, int slack) {
    int count = 0;
    for (int i = 0; i < STAGE_BYTES; i += 4)
        count += abs(s->rgba[i] - before[i]) > slack ||
                 abs(s->rgba[i + 1] - before[i + 1]) > slack ||
                 abs(s->rgba[i + 2] - before[i + 2]) > slack;
    return count;
}
