// Writing beside a target and then replacing it, on the real file system.
#include <karst/files.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/support.h"

static karst_result write_text(const char *path, const char *text) {
    karst_context *context = test_context(NULL, 1);
    karst_output *output;
    karst_result result = karst_output_begin(context, path, &output, &test_error);
    if (result == KARST_OK) {
        assert_ok(karst_output_write(output, text, strlen(text), &test_error));
        result = karst_output_commit(output, &test_error);
    }
    karst_context_release(context);
    return result;
}

static karst_result write_in_a_set(const char *path) {
    karst_context *context = test_context(NULL, 1);
    karst_file_set *set;
    karst_output *output;
    assert_ok(karst_file_set_begin(context, &set, &test_error));
    const karst_result result = karst_file_set_add(set, path, &output, &test_error);
    if (result == KARST_OK) assert_ok(karst_output_commit(output, &test_error));
    assert_ok(karst_file_set_commit(set, NULL));
    karst_context_release(context);
    return result;
}

static long size_of(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return (long)status.st_size;
}

TEST(writing_through_a_link_replaces_the_real_file) {
    const char *real = test_path("real"), *link = test_path("link");
    assert_ok(write_text(real, "old"));
    assert_int_equal(symlink("real", link), 0);
    assert_ok(write_text(link, "newer"));
    char target[8];
    assert_int_equal(readlink(link, target, sizeof target), 4);
    assert_int_equal(size_of(real), 5);
    assert_ok(write_in_a_set(link));
    assert_int_equal(size_of(real), 0);
}

TEST(the_longest_name_can_be_written) {
    char name[256] = {0};
    memset(name, 'n', 255);
    assert_ok(write_text(test_path(name), "x"));
    assert_int_equal(size_of(test_path(name)), 1);
}

TEST(a_read_only_file_is_not_replaced) {
    const char *path = test_path("locked");
    assert_ok(write_text(path, "old"));
    assert_int_equal(chmod(path, 0444) | chmod(test_path(""), 0777), 0);
    // Root may write anything, so it acts as another user, with its own id saved.
    const bool root = getuid() == 0;
    if (root && setreuid(65534, 0) != 0) skip();
    const karst_result in_a_set = write_in_a_set(path), result = write_text(path, "newer");
    if (root) assert_int_equal(setreuid(0, 0), 0);
    assert_fails(result, KARST_ERR_IO, "permission denied");
    assert_fails(in_a_set, KARST_ERR_IO, "permission denied");
    assert_int_equal(size_of(path), 3);
}

TEST_MAIN(T(writing_through_a_link_replaces_the_real_file), T(the_longest_name_can_be_written),
          T(a_read_only_file_is_not_replaced))
