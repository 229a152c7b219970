// A diggable hill with no window: what a game does each frame, with counters for a renderer.
#include <karst/karst.h>
#include <stdio.h>

int main(void) {
    karst_error error = {KARST_OK, ""};
    karst_world_def def = karst_world_def_default();
    karst_preset_suggest(KARST_PRESET_CAVES, &def);
    karst_world *world = NULL;
    karst_view *view = NULL;
    karst_result result = karst_world_create_preset(&def, KARST_PRESET_CAVES, 1, &world, &error);
    if (result == KARST_OK)
        result = karst_view_create(karst_snapshot_context(karst_world_snapshot(world)), NULL, &view,
                                   &error);

    karst_aim aim = {.size = sizeof aim};
    double dug_m3 = 0.0;
    size_t shown = 0;
    for (int frame = 0; frame < 120 && result == KARST_OK; frame++) {
        karst_point eye = {20.0, 0.0, 20.0};
        eye.y = karst_snapshot_height(karst_world_snapshot(world), eye.x, eye.z) + 1.7;

        // Dig where the player looks, as if the button were held.
        const karst_aim_def look = karst_aim_def_default(eye, (karst_point){1.0, -1.0, 0.0});
        result = karst_aim_update(&aim, karst_world_snapshot(world), &look, true, 1.0 / 60, &error);
        if (result == KARST_OK && aim.fire) {
            const karst_dig_def dig = karst_dig_def_default(aim.shape);
            karst_edit_report report = {.size = sizeof report};
            result = karst_world_dig(world, &dig, &report, &error);
            dug_m3 -= report.change_m3;
        }

        // Bring the picture up to date.
        if (result == KARST_OK) result = karst_view_set_viewers(view, &eye, 1, &error);
        if (result == KARST_OK)
            result = karst_view_update(view, karst_world_snapshot(world), &error);
        karst_view_wait(view); // A game draws its frame here, and does not wait.
        for (const karst_event *event; (event = karst_view_next_event(view));) {
            // KARST_EVENT_PREPARE: upload event->mesh. KARST_EVENT_RELEASE: free it.
            if (event->kind == KARST_EVENT_SWITCH)
                shown += event->shown_count - event->hidden_count;
        }
    }
    if (result == KARST_OK)
        printf("dug %.1f m3; %zu meshes are shown\n", dug_m3, shown);
    else
        fprintf(stderr, "%s\n", error.message);
    karst_view_destroy(view);
    karst_world_destroy(world);
    return result != KARST_OK || dug_m3 <= 0.0 || shown == 0;
}
