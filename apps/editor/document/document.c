#include "document.h"

#include "workspace/settings.h"

typedef struct document {
    origin origin;
    const karst_snapshot *saved; // NULL if no state of this world is safe to close.
    uint64_t first_hash;
} document;

void origin_clear(origin *self) {
    g_free(self->name);
    g_free(self->path);
    g_free(self->home);
    *self = (origin){0};
}

static void set_origin(editor *ed, const origin *from) {
    const origin copy = {g_strdup(from->name), g_strdup(from->path), from->stamp,
                         g_strdup(from->home)};
    origin_clear(&ed->document->origin);
    ed->document->origin = copy;
    if (copy.path) {
        settings_add_recent(ed, copy.path);
        g_autofree char *folder = document_folder(ed);
        settings_set_folder(ed, FILES_WORLDS, folder);
    }
    editor_refresh(ed, STALE_TITLE | STALE_RECENT);
}

void document_begin(editor *ed, const karst_snapshot *first, const origin *from, bool saved) {
    if (!ed->document) ed->document = g_new0(document, 1);
    document *self = ed->document;
    snapshot_hold(&self->saved, saved ? first : NULL);
    self->first_hash = karst_snapshot_hash(first);
    set_origin(ed, from);
}

void document_saved(editor *ed, const karst_snapshot *written, const origin *to) {
    snapshot_hold(&ed->document->saved, written);
    set_origin(ed, to);
}

const origin *document_origin(const editor *ed) {
    return &ed->document->origin;
}

const char *document_name(const editor *ed) {
    return ed->document->origin.name;
}

char *document_folder(const editor *ed) {
    const char *path = ed->document->origin.path;
    return path ? g_path_get_dirname(path) : NULL;
}

char *document_key(const editor *ed) {
    const document *self = ed->document;
    if (self->origin.path)
        return g_compute_checksum_for_string(G_CHECKSUM_SHA1, self->origin.path, -1);
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", (guint64)self->first_hash);
}

const karst_snapshot *document_base(const editor *ed) {
    return ed->document->saved;
}

// A sleeping river adds to its ledger with every tick, which is no work to lose.
static void note_difference(void *differs, const karst_change *change) {
    *(bool *)differs |= change->kind != KARST_CHANGE_WATER;
}

bool document_unsaved(const editor *ed) {
    const karst_snapshot *saved = ed->document->saved, *now = editor_snapshot(ed);
    if (!saved || karst_snapshot_hash(saved) != karst_snapshot_hash(now)) return true;
    bool differs = false; // In what the hash leaves out.
    karst_snapshot_compare(saved, now, note_difference, &differs);
    return differs;
}
