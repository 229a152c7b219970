assert(w:plant_count{ kind = "pine" } > 0 and w:plant_count{ kind = "bush" } > 0)
