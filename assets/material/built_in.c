// built_in.c: turns a pattern into the same maps that a texture set has.
#include "material/patterns.h"

#define MACRO_SIDE 512
#define MACRO_SLOPE 0.3F
#define HEIGHT_SPREAD 0.17F // The standard deviation of every height map, so that all blend alike.
#define BRIGHTEST 0.78F     // The albedo of white. Sunlit snow would show no shape above it.

typedef struct job {
    const ka_pattern *pattern;
    ka_canvas canvas;
    ka_maps *maps;
    float *heights, *blurred;
} job;

// The middles of a run of texels from x eastwards. Every side is a multiple of its length.
static ka_points texels_from(size_t x, size_t row, size_t side) {
    ka_points at = {.count = KA_RUN};
    const float step = 1.0F / (float)side, u = ((float)x + 0.5F) * step,
                v = ((float)row + 0.5F) * step;
    for (int32_t i = 0; i < KA_RUN; i++) at.u[i] = u + (float)i * step, at.v[i] = v;
    return at;
}

static void paint_row(void *user, size_t row, int32_t lane) {
    (void)lane;
    const job *self = user;
    const size_t side = (size_t)self->canvas.side;
    for (size_t x = 0; x < side; x += KA_RUN) {
        const ka_points at = texels_from(x, row, side);
        self->pattern->paint(&at, self->canvas.dots + row * side + x);
    }
}

// Makes the normals as steep as `slope` on average, whatever the scale of the heights.
static void set_normals(const job *self, float slope) {
    const size_t side = (size_t)self->maps->surface.side, count = side * side;
    double steepness = 1e-9;
    for (size_t i = 0; i < count; i++)
        steepness += fabsf(self->heights[(i + 2 * side) & (count - 1)] - self->heights[i]);
    ka_maps_set_normals(self->maps, self->heights, (float)(slope * (double)count / steepness));
}

// Gives the heights a mean of 0 and a standard deviation of 1.
static void standardise(float *heights, size_t count) {
    double sum = 0.0, squares = 0.0;
    for (size_t i = 0; i < count; i++) sum += heights[i], squares += heights[i] * heights[i];
    const double mean = sum / (double)count;
    const double deviation = sqrt(fmax(squares / (double)count - mean * mean, 1e-12));
    for (size_t i = 0; i < count; i++) heights[i] = (float)((heights[i] - mean) / deviation);
}

// A box filter along the rows, and then down the columns. `scratch` is as large as an image.
static void blur(const float *from, float *to, float *scratch, size_t side, size_t reach) {
    const size_t last = side - 1;
    const float share = 1.0F / (float)((2 * reach + 1) * (2 * reach + 1));
    for (size_t y = 0; y < side; y++) {
        const float *row = from + y * side;
        float sum = 0.0F;
        for (size_t i = 0; i <= 2 * reach; i++) sum += row[(i - reach) & last];
        for (size_t x = 0; x < side; x++) {
            scratch[y * side + x] = sum * share;
            sum += row[(x + reach + 1) & last] - row[(x - reach) & last];
        }
    }
    memset(to, 0, side * sizeof *to);
    for (size_t i = 0; i <= 2 * reach; i++)
        for (size_t x = 0; x < side; x++) to[x] += scratch[((i - reach) & last) * side + x];
    for (size_t y = 1; y < side; y++) {
        const float *coming = scratch + ((y + reach) & last) * side,
                    *going = scratch + ((y - reach - 1) & last) * side;
        for (size_t x = 0; x < side; x++)
            to[y * side + x] = to[(y - 1) * side + x] + coming[x] - going[x];
    }
}

// What lies below the ground around it is occluded, and what stands above it is worn smooth.
static void set_relief(const job *self) {
    const size_t side = (size_t)self->canvas.side, count = side * side;
    for (size_t i = 0; i < count; i++) self->heights[i] = self->canvas.dots[i].height;
    standardise(self->heights, count);
    set_normals(self, self->pattern->slope);
    blur(self->heights, self->blurred, self->blurred + count, side, side / 64);
    const ka_pattern *pattern = self->pattern;
    for (size_t i = 0; i < count; i++) {
        const float above = self->heights[i] - self->blurred[i];
        self->maps->color[4 * i + 3] = ka_byte(0.5F + HEIGHT_SPREAD * self->heights[i]);
        self->maps->relief[4 * i + 2] =
            ka_byte(pattern->roughness - pattern->polish * ka_unit(0.5F + 1.5F * above));
        self->maps->relief[4 * i + 3] =
            ka_byte(fmaxf(1.0F + 2.0F * pattern->slope * fminf(above, 0.0F), 0.3F));
    }
}

static void set_colors(const job *self, const uint8_t color[4]) {
    const size_t count = (size_t)self->canvas.side * (size_t)self->canvas.side;
    const ka_dot *dots = self->canvas.dots;
    ka_gamma gamma;
    ka_gamma_fill(&gamma);

    // However a pattern is painted, its mean brightness is one.
    double brightness = 0.0;
    for (size_t i = 0; i < count; i++) brightness += dots[i].brightness;
    const float gain = BRIGHTEST * (float)((double)count / brightness);
    for (size_t k = 0; k < 3; k++) {
        const float first = gamma.linear[color[k]] * (1.0F - self->pattern->shade[k]);
        const float second = first * self->pattern->second[k] + self->pattern->grey;
        for (size_t i = 0; i < count; i++)
            self->maps->color[4 * i + k] = ka_gamma_encode(
                &gamma, ka_mix(first, second, dots[i].second) * dots[i].brightness * gain);
    }
}

karst_result ka_maps_generate(karst_context *context, const karst_material *material, int32_t side,
                              ka_maps **maps, karst_error *error) {
    const size_t count = (size_t)side * (size_t)side;
    job self = {.pattern = ka_pattern_for(material->name),
                .canvas = {karst_context_allocate(context, count, sizeof(ka_dot)), side},
                .heights = karst_context_allocate(context, 3 * count, sizeof(float))};
    if (self.canvas.dots && self.heights) self.maps = ka_maps_create(context, side);
    if (self.maps) {
        self.blurred = self.heights + count;
        karst_context_for_each(context, (size_t)side, paint_row, &self);
        if (self.pattern->strew) self.pattern->strew(&self.canvas);
        set_relief(&self);
        set_colors(&self, material->color);
        ka_maps_reduce(self.maps, true);

        karst_surface *surface = &self.maps->surface;
        memcpy(surface->patches, self.pattern->patches, sizeof surface->patches);
        surface->mottle = self.pattern->mottle;
        surface->crags = self.pattern->crags;
        surface->beds = self.pattern->beds;
        surface->built_in = true;
    }
    karst_context_free(context, self.canvas.dots);
    karst_context_free(context, self.heights);
    *maps = self.maps;
    return self.maps ? KARST_OK : KA_NO_MEMORY(error);
}

static void paint_macro_row(void *user, size_t row, int32_t lane) {
    (void)lane;
    const job *self = user;
    ka_macro_dot dots[MACRO_SIDE];
    for (size_t x = 0; x < MACRO_SIDE; x += KA_RUN) {
        const ka_points at = texels_from(x, row, MACRO_SIDE);
        ka_macro_paint(&at, dots + x);
    }
    for (size_t x = 0, i = row * MACRO_SIDE; x < MACRO_SIDE; x++, i++) {
        const ka_macro_dot dot = dots[x];
        const float values[4] = {dot.patch, dot.mottle, dot.bed, dot.cloud};
        for (size_t k = 0; k < 4; k++)
            self->maps->color[4 * i + k] = ka_byte(0.5F + 0.4F * values[k]);
        self->maps->relief[4 * i + 2] = ka_byte(0.5F + 0.4F * dot.tone);
        self->maps->relief[4 * i + 3] = self->maps->color[4 * i];
        self->heights[i] = dot.height;
    }
}

// Creases gather shade and dirt, which keeps crags in view whichever way the sun stands.
static void darken_creases(const job *self) {
    const size_t count = (size_t)MACRO_SIDE * MACRO_SIDE;
    blur(self->heights, self->blurred, self->blurred + count, MACRO_SIDE, 3);
    for (size_t i = 0; i < count; i++) {
        uint8_t *tone = &self->maps->relief[4 * i + 2];
        *tone = ka_byte((float)*tone / 255.0F + 2.2F * (self->heights[i] - self->blurred[i]));
    }
}

karst_result karst_surface_create_macro(karst_context *context, karst_surface **surface,
                                        karst_error *error) {
    if (!context || !surface)
        return KA_FAIL(error, KARST_ERR_ARGUMENT, "context and surface may not be NULL");
    job self = {.heights = karst_context_allocate(context, (size_t)3 * MACRO_SIDE * MACRO_SIDE,
                                                  sizeof(float))};
    if (self.heights) self.maps = ka_maps_create(context, MACRO_SIDE);
    if (self.maps) {
        karst_context_for_each(context, MACRO_SIDE, paint_macro_row, &self);
        self.blurred = self.heights + (size_t)MACRO_SIDE * MACRO_SIDE;
        set_normals(&self, MACRO_SLOPE);
        darken_creases(&self);
        ka_maps_reduce(self.maps, false);
        self.maps->surface.built_in = true;
    }
    karst_context_free(context, self.heights);
    *surface = (karst_surface *)self.maps;
    return self.maps ? KARST_OK : KA_NO_MEMORY(error);
}
