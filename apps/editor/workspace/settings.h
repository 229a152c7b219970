// settings.h: what the editor remembers between runs, and the folders that it keeps things in.
#ifndef EDITOR_SETTINGS_H
#define EDITOR_SETTINGS_H

#include "editor.h"

// `quality` overrides the stored one for this run, unless it is below zero.
void settings_load(editor *ed, int quality);

karst_quality settings_quality(const editor *ed, karst_quality otherwise);
void settings_keep_quality(editor *ed); // Stores the look's quality and coarseness.

char **settings_recent(const editor *ed); // Paths, the latest first. Free with g_strfreev().
void settings_add_recent(editor *ed, const char *path);

// Where the camera was when a recent file was last saved or left. Recalling is false if unknown.
void settings_keep_view(editor *ed, const char *path);
bool settings_recall_view(editor *ed, const char *path);

// File choosers start where the last file of their kind was, or else beside the world. With one
// folder for all, a world would be saved among its textures.
typedef enum file_kind { FILES_WORLDS, FILES_ART, FILES_EXPORTS, FILE_KINDS } file_kind;
const char *settings_folder(const editor *ed, file_kind kind);
void settings_set_folder(editor *ed, file_kind kind, const char *folder);

// BASE/karst/NAME, which is made if it is missing. Free it.
char *settings_own_folder(const char *base, const char *name);

#endif
