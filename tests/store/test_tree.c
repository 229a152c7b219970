// The copy-on-write tree and the hash table, against plain arrays.
#include "support/support.h"

#include "base/map.h"
#include "store/tree.h"

#define KEYS 300

typedef struct model {
    ks_tree *tree;
    int32_t values[KEYS]; // 0 where the key is absent.
} model;

static ks_key keys[KEYS];

// Clusters on both sides of zero, and the ends of the range.
static void make_keys(void) {
    static const int32_t centres[] = {0, 0, 1000, -70000, INT32_MAX - 9, INT32_MIN + 9};
    for (int32_t i = 0; i < KEYS; i++) {
        const int32_t c = centres[i % 6], n = i / 6;
        keys[i] =
            (ks_key){c + n % 5 - 2, (i % 6 == 1 ? 7 : 0) + n / 5 % 2 - 1, c / 2 + n / 10 * 2 - 4};
    }
}

static bool put(karst_context *context, model *m, int32_t i, int32_t value) {
    const ks_block *block =
        value ? ks_block_from(context, KARST_OWNER_OTHER, &value, sizeof value) : NULL;
    if ((value && !block) || !ks_tree_put(context, KARST_OWNER_OTHER, &m->tree, keys[i], block))
        return false;
    m->values[i] = value;
    return true;
}

static int32_t value_of(const ks_block *block) {
    return block ? *(const int32_t *)ks_block_data(block) : 0;
}

static void check_contents(const model *m) {
    ks_span bounds = ks_span_none();
    for (int32_t i = 0; i < KEYS; i++) {
        assert_int_equal(value_of(ks_tree_get(m->tree, keys[i])), m->values[i]);
        if (m->values[i]) bounds = ks_span_join(bounds, (ks_span){keys[i], keys[i]});
    }
    const ks_span found = ks_tree_bounds(m->tree);
    assert_memory_equal(&found, &bounds, sizeof bounds);
}

static bool sum_values(void *user, ks_key key, const ks_block *block) {
    *(int64_t *)user += (int64_t)value_of(block) * (key.x % 7 + key.y + key.z % 5 + 20);
    return true;
}

static bool sum_differences(void *user, ks_key key, const ks_block *before, const ks_block *after) {
    assert_int_not_equal(value_of(before), value_of(after));
    *(int64_t *)user += (int64_t)(value_of(before) * 5 + value_of(after)) * (key.x % 7 + 20);
    return true;
}

TEST(a_tree_agrees_with_an_array_and_old_versions_stay) {
    test_heap heap = {0};
    karst_context *context = test_context(&heap, 1);
    make_keys();
    model now = {0}, old = {0};
    uint64_t seed = 1;
    for (int32_t round = 0; round < 200; round++) {
        for (int32_t i = test_integer(&seed, 1, 40); i > 0; i--) {
            if (round % 5 == 0) test_heap_fail_after(&heap, test_integer(&seed, 0, 4));
            const int32_t key = test_integer(&seed, 0, KEYS - 1);
            put(context, &now, key, round / 40 % 2 ? 0 : test_integer(&seed, 0, 3));
            test_heap_recover(&heap);
        }
        check_contents(&now);
        check_contents(&old);
        int64_t got = 0, want = 0;
        const ks_key centre = keys[test_integer(&seed, 0, KEYS - 1)];
        const ks_span box = ks_span_grow((ks_span){centre, centre}, test_integer(&seed, 0, 3));
        ks_tree_visit(now.tree, box, sum_values, &got);
        ks_tree_diff(old.tree, now.tree, sum_differences, &got);
        for (int32_t i = 0; i < KEYS; i++) {
            if (ks_span_holds(box, keys[i]))
                want += (int64_t)now.values[i] * (keys[i].x % 7 + keys[i].y + keys[i].z % 5 + 20);
            if (old.values[i] != now.values[i])
                want += (int64_t)(old.values[i] * 5 + now.values[i]) * (keys[i].x % 7 + 20);
        }
        assert_int_equal(got, want);

        model direct = {0};
        for (int32_t i = KEYS - 1; i >= 0; i--)
            assert_true(put(context, &direct, i, now.values[i]));
        assert_true(ks_tree_hash(direct.tree) == ks_tree_hash(now.tree));
        assert_int_equal(ks_tree_hash(old.tree) == ks_tree_hash(now.tree),
                         memcmp(old.values, now.values, sizeof old.values) == 0);
        ks_tree_release(context, direct.tree);
        if (round % 3) continue;
        ks_tree_release(context, old.tree);
        old = now;
        ks_tree_retain(old.tree);
    }
    ks_tree_release(context, old.tree);
    ks_tree_release(context, now.tree);
    karst_context_release(context);
    assert_int_equal(heap.live_bytes, 0);
}

TEST(a_map_agrees_with_an_array) {
    karst_context *context = test_context(NULL, 1);
    ks_map map = {0};
    uint64_t values[200] = {0}, seed = 2;
    for (uint64_t step = 1; step < 20000; step++) {
        const int32_t key = test_integer(&seed, 1, 199);
        const ks_map_entry *entry = ks_map_find(&map, (uint64_t)key);
        assert_int_equal(entry ? entry->number : 0, values[key]);
        values[key] = test_integer(&seed, 0, 1) ? step : 0;
        if (values[key])
            ks_map_add(context, &map, (uint64_t)key)->number = step;
        else
            ks_map_remove(&map, (uint64_t)key);
    }
    ks_map_free(context, &map);
    karst_context_release(context);
}

TEST(our_own_functions_agree_with_libm) {
    for (int32_t i = -2000; i <= 2000; i++) {
        const double x = i * 0.0137;
        assert_near(ks_sin(x), sin(x), 1e-14);
        assert_near(ks_cos(x), cos(x), 1e-14);
        assert_near(ks_exp(x) / exp(x), 1.0, 1e-14);
        assert_near(ks_floor(x), floor(x), 0.0);
        assert_near(ks_ceil(x), ceil(x), 0.0);
    }
}

TEST_MAIN(T(a_tree_agrees_with_an_array_and_old_versions_stay), T(a_map_agrees_with_an_array),
          T(our_own_functions_agree_with_libm))
