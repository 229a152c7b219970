-- The sample samples/road_job.lua at a small size. It checks its own result.
local tests = assert(debug.getinfo(1, "S").source:match("^@(.*)[/\\]"))
arg = { arg[1], "379" }
dofile(tests .. "/../../samples/road_job.lua")
