// moves.h: one random edit of each kind that a world has, and what must hold after any of them.
#ifndef TEST_MOVES_H
#define TEST_MOVES_H

#include <karst/karst.h>

#include "support/support.h"

#define NOW(world) karst_world_snapshot(world)

int move_count(void);
const char *move_name(int move);

// Depends only on the world's state and the seed. The world may refuse it.
karst_result make_move(karst_world *world, int move, uint64_t seed);

// Hills on 5 by 5 components of 15 quads, over four tiles.
karst_world *hilly_world(void);

karst_world *reopened(const karst_world *world);
karst_world_info info_of(const karst_world *world);
karst_water_ledger ledger_of(const karst_world *world);

// Blended paint sums to 255, the ledger matches the water, and every plant has ground under it.
void assert_sound(const karst_world *world);

#endif
