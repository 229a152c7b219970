// player.h: the state that play.c and quicksave.c share.
#ifndef EDITOR_PLAYER_H
#define EDITOR_PLAYER_H

#include <karst/aim.h>
#include <karst/mover.h>

#include "play.h"

typedef enum hand_tool { HAND_DIG, HAND_FILL, HAND_FLATTEN, HAND_TOOLS } hand_tool;

typedef struct play {
    karst_mover mover;
    double rising_m_s;
    bool afloat;
    double carried_m3[256]; // By material.
    hand_tool tool;
    double radius_m;
    karst_aim aim;
    karst_point spawn;
    uint64_t start_hash;
    bool other_map; // A quick-load has brought in another version of the map.
    camera editing; // To go back to.
    GtkWidget *hud, *tools[HAND_TOOLS], *bag;
} play;

void player_place(editor *ed, karst_point feet); // At rest, with the camera and the bag shown.

#endif
