// assets.h: keeps the paths of textures and plant models pointing at their files.
//
// In a world's file they are relative to that file's folder. In memory they stay relative to the
// world's home (see document.h), since its history holds them too. So they are translated on the
// way to a file, and to and from the user, who sees them as they would be saved.
#ifndef EDITOR_ASSETS_H
#define EDITOR_ASSETS_H

#include "document.h"

#define ASSET_PATH_BYTES 256

// How a world in `folder` should name a file: relative to itself, so that the two can move
// together, unless they share no folder below the user's home or the root. Free it.
char *assets_name(const char *file, const char *folder);

// The paths of a material: its texture, and then its normal, roughness, height and occlusion maps.
#define ASSET_MAPS 5
char *assets_map(karst_material *material, int map);

// Writes that name into `path`. If it cannot be stored, tells the user so and returns false.
bool assets_take(editor *ed, const char *file, const char *folder, char path[ASSET_PATH_BYTES]);

void assets_to_user(const editor *ed, char path[ASSET_PATH_BYTES]);
void assets_from_user(const editor *ed, char path[ASSET_PATH_BYTES]);

// Gives `snapshot` with paths that hold in the folder `to`. Release it. NULL is the current folder.
karst_result assets_move(const karst_snapshot *snapshot, const char *from, const char *to,
                         const karst_snapshot **moved, karst_error *error);

#endif
