// trace_avx2.c: a ray against a collider, eight boxes or triangles a step.
#include <immintrin.h>

#include "collide/trace_walk.h"

static inline __m256 cross_planes(const local_ray *ray, const ks_branch *branch, int32_t i) {
    const __m128i bytes = _mm_loadl_epi64((const __m128i *)branch->rows[ray->rows[i]]);
    const __m256 planes = _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(bytes));
    return _mm256_mul_ps(_mm256_sub_ps(planes, _mm256_set1_ps(ray->offsets[i])),
                         _mm256_set1_ps(ray->scales[i]));
}

static inline uint32_t test_boxes(const local_ray *ray, int32_t octant, const ks_branch *branch,
                                  float entries[8]) {
    const __m256 enter =
        _mm256_max_ps(_mm256_max_ps(_mm256_setzero_ps(), cross_planes(ray, branch, 0)),
                      _mm256_max_ps(cross_planes(ray, branch, 1), cross_planes(ray, branch, 2)));
    const __m256 leave =
        _mm256_min_ps(_mm256_min_ps(_mm256_set1_ps(ray->limit), cross_planes(ray, branch, 3)),
                      _mm256_min_ps(cross_planes(ray, branch, 4), cross_planes(ray, branch, 5)));
    _mm256_storeu_ps(entries, enter);
    const __m256i order =
        _mm256_xor_si256(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(octant));
    return (uint32_t)_mm256_movemask_ps(
        _mm256_permutevar8x32_ps(_mm256_cmp_ps(enter, leave, _CMP_LE_OQ), order));
}

typedef struct flat {
    __m256 x, y;
} flat;

static inline __m256 coordinate(__m256i corners, int32_t axis, int32_t low) {
    const __m256i moved = _mm256_sub_epi32(_mm256_srlv_epi32(corners, _mm256_set1_epi32(10 * axis)),
                                           _mm256_set1_epi32(low));
    return _mm256_cvtepi32_ps(_mm256_and_si256(moved, _mm256_set1_epi32(1023)));
}

// The corners of two quads, as seen along the ray.
static inline flat project(const local_ray *ray, const int32_t axes[3], const ks_leaf_quad *quad,
                           const int32_t low[3], const float across[2]) {
    const __m256i corners = _mm256_setr_m128i(_mm_loadu_si128((const __m128i *)quad[0].corners),
                                              _mm_loadu_si128((const __m128i *)quad[2].corners));
    const __m256 z = coordinate(corners, axes[2], low[2]);
    __m256 seen[2];
    for (int32_t k = 0; k < 2; k++)
        seen[k] = _mm256_sub_ps(
            _mm256_sub_ps(coordinate(corners, axes[k], low[k]), _mm256_set1_ps(across[k])),
            _mm256_mul_ps(_mm256_set1_ps(ray->shear[k]), z));
    return (flat){seen[0], seen[1]};
}

static inline __m256 edge(flat a, flat b) {
    return _mm256_sub_ps(_mm256_mul_ps(a.x, b.y), _mm256_mul_ps(a.y, b.x));
}

#define PICK(even, odd, corners)                                                                   \
    ((flat){_mm256_shuffle_ps((even).x, (odd).x, corners),                                         \
            _mm256_shuffle_ps((even).y, (odd).y, corners)})

static inline uint32_t test_quads(const local_ray *ray, const int32_t axes[3],
                                  const ks_leaf_quad *quads, const int32_t low[3],
                                  const float across[2]) {
    const flat even = project(ray, axes, quads, low, across),
               odd = project(ray, axes, quads + 1, low, across);
    const flat a = PICK(even, odd, 0), b = PICK(even, odd, _MM_SHUFFLE(2, 1, 2, 1)),
               c = PICK(even, odd, _MM_SHUFFLE(3, 2, 3, 2));
    const __m256 u = edge(b, c), v = edge(c, a), w = edge(a, b);
    return (uint32_t)_mm256_movemask_ps(
        _mm256_or_ps(_mm256_cmp_ps(_mm256_min_ps(_mm256_min_ps(u, v), w),
                                   _mm256_set1_ps(-EDGE_SLACK), _CMP_GE_OQ),
                     _mm256_cmp_ps(_mm256_max_ps(_mm256_max_ps(u, v), w),
                                   _mm256_set1_ps(EDGE_SLACK), _CMP_LE_OQ)));
}

static KS_ALWAYS_INLINE void fetch(const void *first, int32_t lines) {
    for (int32_t i = 0; i < lines; i++) _mm_prefetch((const char *)first + 64 * i, _MM_HINT_T0);
}

void ks_trace_node_avx2(ks_trace *trace, const ks_collider *collider, uint64_t node, double entry) {
    walk_collider(trace, collider, node, entry);
}
