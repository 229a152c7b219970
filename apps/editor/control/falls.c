#include "falls.h"

typedef struct falls {
    karst_rubble *rubble;
    GArray *list;
    const karst_snapshot *shown; // NULL until a picture has told.
} falls;

static void clear_fall(void *item) {
    karst_piece_release(((fall *)item)->piece);
}

static karst_result start(editor *ed, karst_error *error) {
    karst_rubble *rubble;
    TRY(karst_rubble_create(ed->context, NULL, &rubble, error));
    ed->falls = g_new(falls, 1);
    *ed->falls = (falls){rubble, g_array_new(false, false, sizeof(fall)), NULL};
    g_array_set_clear_func(ed->falls->list, clear_fall);
    return KARST_OK;
}

karst_result falls_add(editor *ed, const karst_edit_report *report, karst_error *error) {
    if (report->piece_count && !ed->falls) TRY(start(ed, error));
    for (size_t i = 0; i < report->piece_count; i++) {
        fall added = {.piece = report->pieces[i], .pose.size = sizeof added.pose};
        TRY(karst_rubble_add(ed->falls->rubble, editor_snapshot(ed), added.piece->data,
                             added.piece->bytes, &added.id, error));
        karst_piece_retain(added.piece);
        g_array_append_val(ed->falls->list, added);
    }
    return KARST_OK;
}

static karst_result update(editor *ed, double seconds, karst_error *error) {
    const falls *self = ed->falls;
    const karst_result result =
        karst_rubble_update(self->rubble, ed->world, self->shown, seconds, error);
    for (guint i = self->list->len; i--;) {
        fall *one = &g_array_index(self->list, fall, i);
        if (!karst_rubble_get_pose(self->rubble, one->id, &one->pose))
            g_array_remove_index(self->list, i);
    }
    return result;
}

karst_result falls_step(editor *ed, double elapsed_s, karst_error *error) {
    return ed->falls ? update(ed, elapsed_s, error) : KARST_OK;
}

karst_result falls_land(editor *ed, karst_error *error) {
    if (!ed->falls) return KARST_OK;
    snapshot_hold(&ed->falls->shown, NULL);
    return update(ed, KARST_MAX_FALL_S, error);
}

void falls_forget(editor *ed) {
    if (!ed->falls) return;
    karst_rubble_destroy(ed->falls->rubble);
    g_array_unref(ed->falls->list);
    karst_snapshot_release(ed->falls->shown);
    g_clear_pointer(&ed->falls, g_free);
}

void falls_show(editor *ed, const karst_snapshot *shown) {
    if (!ed->falls || !shown) return;
    snapshot_hold(&ed->falls->shown, shown);
    update(ed, 0.0, NULL); // With no time, nothing can fail.
}

const fall *falls_list(const editor *ed, size_t *count) {
    *count = ed->falls ? ed->falls->list->len : 0;
    return *count ? &g_array_index(ed->falls->list, fall, 0) : NULL;
}
