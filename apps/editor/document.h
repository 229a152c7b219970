// document.h: the file behind the world: opening, saving, and never dropping work unasked.
#ifndef EDITOR_DOCUMENT_H
#define EDITOR_DOCUMENT_H

#include "editor.h"

// Takes over `world`. `path` is its world file, or NULL. `saved` says that closing it now would
// lose nothing.
void document_adopt(editor *ed, karst_world *world, const char *name, const char *path, bool saved);

const char *document_name(const editor *ed);
const char *document_path(const editor *ed); // Or NULL.
char *document_folder(const editor *ed);     // Or NULL. Free it.
char *document_key(const editor *ed);        // Tells this map from others, as a file name. Free it.
bool document_unsaved(const editor *ed);

// Tells the version of the file that the work stems from. NULL if there was none.
const char *document_stamp(const editor *ed);
void document_set_stamp(editor *ed, const char *stamp);

// Opens a world, or offers to import a heightmap. `paths` ends with NULL.
void document_open(editor *ed, const char *const *paths);
void document_choose(editor *ed);
void document_save(editor *ed);
void document_save_as(editor *ed);

// Calls `next` once unsaved work has been saved or given up, and not at all if the user cancels.
// `release`, unless NULL, frees `data` in either case.
void document_guard(editor *ed, void (*next)(editor *ed, void *data), void *data,
                    GDestroyNotify release);

// If a save is running, has `next` called once that has succeeded, and returns true.
bool document_after_save(editor *ed, void (*next)(editor *ed, void *data));

char *document_stem(const char *path); // A file's name with no folder or extension. Free it.

#endif
