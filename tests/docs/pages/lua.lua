assert(karst.open("hills.karst"):hash() == w:hash() and io.open("tunnel.glb"))
assert(not w:is_solid{ 64, y, 64 } and w:undo() and w:is_solid{ 64, y, 64 }, "the group is one step")
