assert(w:height(32, 32) > 10 and not w:is_solid{ 32, 3, 32 }, "the hill has a chamber")
