// The Rules mode. The ground is level at 0 m.
#include <karst/rules.h>

#include "user.h"

static int weight(const editor *ed, int32_t x, int32_t z, int32_t material) {
    uint8_t value;
    assert_ok(karst_snapshot_read_weights(editor_snapshot(ed), (karst_rect){x, z, 1, 1}, material,
                                          &value, &test_error));
    return value;
}

TEST(a_rule_is_added_changed_confined_and_removed) {
    editor *ed = user_start(user_flat);
    const uint64_t bare = test_hash(ed->world);
    user_choose(ed, MODE_RULES, "Paint");
    assert_null(user_row(ed, "Rule"));
    user_push(ed, "Add a rule");
    user_set(ed, "Noise", 0);
    user_pick(ed, "Material", "sand");
    assert_int_equal(weight(ed, 50, 50, KARST_SAND), 255);
    assert_string_equal(karst_world_undo_name(ed->world, 0), "Change rule");

    user_drag(ed, 10, 10, 30, 30);
    assert_int_equal(weight(ed, 20, 20, KARST_SAND), 255);
    assert_int_equal(weight(ed, 50, 50, KARST_SAND), 0);

    // The rows are the new rule's, until the first is chosen again.
    user_push(ed, "Add a rule");
    user_set(ed, "Strength", 0);
    user_pick(ed, "Rule", "1. sand");
    user_set(ed, "Strength", 0.2);
    assert_int_equal(weight(ed, 20, 20, KARST_SAND), 51);
    user_push(ed, "Remove this rule");
    user_push(ed, "Remove this rule");
    assert_int_equal(test_hash(ed->world), bare);
}

TEST(each_tool_lists_its_own_rules) {
    editor *ed = user_start(user_flat);
    user_choose(ed, MODE_RULES, "Paint");
    user_push(ed, "Use the default rules");
    user_choose(ed, MODE_RULES, "Plants");
    assert_null(user_row(ed, "Rule"));
    user_push(ed, "Add a rule");
    assert_null(user_row(ed, "Material"));
    user_pick(ed, "Kind", "bush");
    assert_true(karst_snapshot_plant_count(editor_snapshot(ed), KARST_BUSH) > 0);

    // A refused change says why, and the row goes back.
    user_set_part(ed, "Slope", 1, 20);
    user_set(ed, "Slope", 30);
    assert_has(user_question_text(), "above");
    user_answer(ed, "Close");
    assert_near(form_row_number(user_row(ed, "Slope"), 0), 0, 0);
}

TEST(a_new_rule_is_the_one_that_the_panel_changes) {
    editor *ed = user_start(user_flat);
    user_choose(ed, MODE_RULES, "Paint");
    user_push(ed, "Add a rule");
    user_push(ed, "Add a rule");
    user_push(ed, "Remove this rule");
    user_push(ed, "Add a rule");
    user_set(ed, "Strength", 0.5);
    karst_rule first = karst_rule_default();
    assert_true(karst_snapshot_rule(editor_snapshot(ed), 1, &first) && first.strength == 1);
}

TEST_MAIN(T(a_new_rule_is_the_one_that_the_panel_changes),
          T(a_rule_is_added_changed_confined_and_removed), T(each_tool_lists_its_own_rules))
