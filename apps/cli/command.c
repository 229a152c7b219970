// command.c: parses one command's line, prints its help, and turns its result into an exit status.
#include "command.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"
#include "terminal.h"

#define HELP_COLUMN 28

static const option output_option = {"output", OPTION_TEXT, offsetof(invocation, output), "FILE",
                                     .help = "the file to write; -o for short"};
static const option code_option = {"execute", OPTION_TEXT, offsetof(invocation, code), "CODE",
                                   .help = "Lua to run in place of a script; -e for short"};
static const option threads_option = {"threads",
                                      OPTION_WHOLES,
                                      offsetof(invocation, threads),
                                      "N",
                                      "threads to work on (default: one for each core)",
                                      .min = 0,
                                      .max = 4096};

static void add_own(option_set *set, const option *item, invocation *call) {
    option_set_add(set, (const option_table[]){{item, 1, 0, 0}, {0}}, call);
}

static void print_help(const command *chosen, const option_set *set) {
    printf("usage: karst %s %s\n\n%c%s.\n\n", chosen->name, chosen->synopsis,
           toupper((unsigned char)chosen->summary[0]), chosen->summary + 1);
    for (size_t i = 0; i < set->count; i++) {
        const option *item = set->items[i];
        int used = printf("  %s", option_flag(item->name).text);
        if (item->choices) used += printf(" %s", words_join(item->choices, "|").text);
        if (item->form) used += printf(" %s", item->form);
        if (used >= HELP_COLUMN - 1) used = printf("\n") - 1;
        printf("%*s%s\n", HELP_COLUMN - used, "", item->help);
    }
    printf("  %-*sshow this\n", HELP_COLUMN - 2, "--help");
}

// The option that `word` names, as --flag or --flag=value, or -1.
static int32_t find_flag(const option_set *set, const char *word) {
    if (strcmp(word, "-o") == 0) return option_set_find(set, output_option.name);
    if (strcmp(word, "-e") == 0) return option_set_find(set, code_option.name);
    const size_t length = strcspn(word, "=");
    for (size_t i = 0; i < set->count; i++) {
        const phrase flag = option_flag(set->items[i]->name);
        if (strlen(flag.text) == length && memcmp(flag.text, word, length) == 0) return (int32_t)i;
    }
    return -1;
}

// Reads the flag at `*next`, with its value, and moves past them.
static karst_result read_flag(option_set *set, char ***next, karst_error *error) {
    const char *word = *(*next)++;
    const int32_t found = find_flag(set, word);
    if (found < 0) return karst_error_set(error, KARST_ERR_ARGUMENT, "unknown option %s", word);
    const option *item = set->items[found];
    const char *equals = strchr(word, '=');
    option_set_mark(set, (size_t)found);
    if (item->type == OPTION_SWITCH && !equals) {
        *(karst_bool *)set->fields[found] = true;
        return KARST_OK;
    }
    if (!equals && !**next)
        return karst_error_set(error, KARST_ERR_ARGUMENT, "%s needs a value", word);
    const char *value = equals ? equals + 1 : *(*next)++;
    return option_parse(item, option_flag(item->name).text, value, set->fields[found], error);
}

static karst_result check_line(const invocation *call, const option_set *set, karst_error *error) {
    const command *chosen = call->command;
    if (call->operand_count < chosen->min_operands && !call->code)
        return karst_error_set(error, KARST_ERR_ARGUMENT, "name %s", chosen->operand);
    if (call->operand_count > chosen->max_operands)
        return karst_error_set(error, KARST_ERR_ARGUMENT, "unexpected argument '%s'",
                               call->operands[chosen->max_operands]);
    if (chosen->writes && !call->output)
        return karst_error_set(error, KARST_ERR_ARGUMENT, "name the file to write with -o");
    for (size_t i = 0; chosen->writes && i < call->operand_count; i++)
        if (system_same_file(call->operands[i], call->output))
            return karst_error_set(error, KARST_ERR_ARGUMENT, "-o %s would overwrite the input",
                                   call->output);
    return option_set_check(set, true, error);
}

static karst_result read_line(invocation *call, option_set *set, bool *help, karst_error *error) {
    bool flags = true;
    for (char **next = call->words; *next;) {
        const char *word = *next;
        if (flags && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)) {
            *help = true;
            return KARST_OK;
        }
        // After a script's name all is the script's own, but for --threads, which all commands
        // take.
        const bool scripted = call->command->has_code && call->operand_count > 0;
        const bool threads = find_flag(set, word) == option_set_find(set, threads_option.name);
        if (flags && strcmp(word, "--") == 0) {
            flags = false;
            next++;
        } else if (flags && word[0] == '-' && word[1] && (!scripted || threads)) {
            const karst_result result = read_flag(set, &next, error);
            if (result != KARST_OK) return result;
        } else {
            call->operands[call->operand_count++] = *next++;
        }
    }
    return check_line(call, set, error);
}

karst_result command_misused(invocation *call, const char *message) {
    fprintf(stderr, "karst %s: %s (see karst %s --help)\n", call->command->name, message,
            call->command->name);
    call->status = EXIT_USAGE;
    return KARST_ERR_ARGUMENT;
}

bool command_parse(invocation *call, const option_table *tables, void *request) {
    const command *chosen = call->command;
    option_set set = {0};
    if (chosen->writes) add_own(&set, &output_option, call);
    if (chosen->has_code) add_own(&set, &code_option, call);
    if (tables) option_set_add(&set, tables, request);
    add_own(&set, &threads_option, call);

    karst_error error;
    bool help = false;
    if (read_line(call, &set, &help, &error) != KARST_OK) {
        command_misused(call, error.message);
        return false;
    }
    if (help) {
        print_help(chosen, &set);
        return false;
    }
    karst_context_def def = karst_context_def_default();
    def.threads = call->threads < KARST_MAX_THREADS ? call->threads : KARST_MAX_THREADS;
    def.log = terminal_log();
    def.files = system_tidy_files();
    call->progress = terminal_progress();
    if (karst_context_create(&def, &call->context, &error) == KARST_OK) return true;
    terminal_error(error.message);
    call->status = EXIT_FAILED;
    return false;
}

int command_run(const command *chosen, const char *program, char **words) {
    size_t count = 1;
    while (words[count - 1]) count++;
    const char **operands = calloc(count, sizeof *operands);
    if (!operands) {
        terminal_error("out of memory");
        return EXIT_FAILED;
    }
    invocation call = {chosen, program, words, -1, .operands = operands};
    karst_error error = {KARST_OK, ""};
    const karst_result result = chosen->run(&call, &error);
    terminal_clear();
    karst_context_release(call.context);
    free(operands);
    if (call.status >= 0) return call.status;
    if (result == KARST_OK) return EXIT_SUCCESS;
    terminal_error(error.message);
    return EXIT_FAILED;
}
