assert(w:water_level{ 32, -13, 32 }, "the pond drains into the cave")
