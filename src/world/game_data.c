// game_data.c: named data that a game keeps in its world.
#include "world/world.h"

const ks_module ks_game_data_module = {0};
