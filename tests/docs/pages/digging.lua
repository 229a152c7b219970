assert(got.volume > 0 and got.materials.rock > 0, "the pick strikes rock")
assert(w:dig{ at = { 30, -12, 30 }, radius = 1 }.materials.gold > 0, "there is a vein")
