// command.c: parses one command's line, prints its help, and turns its result into an exit status.
#include "command.h"

#include <ctype.h>
#include <karst/paging.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "help.h"
#include "system.h"
#include "terminal.h"

static const option output_option = {"output", OPTION_TEXT, offsetof(invocation, output), "FILE",
                                     .help = "the file to write; -o for short"};
static const option code_option = {"execute", OPTION_TEXT, offsetof(invocation, code), "CODE",
                                   .help = "Lua to run in place of a script; -e for short"};
// Every command takes these.
static const option shared_options[] = {
    {"threads", OPTION_WHOLES, offsetof(invocation, threads), "N",
     "threads to work on (default: one for each core)", .min = 0, .max = 4096},
    {"memory", OPTION_WHOLES, offsetof(invocation, memory_mib), "MIB",
     "the most of a world to keep in memory (default 384)", .min = 1, .max = INT32_MAX},
};

static const option_table output_table[] = {{.items = &output_option, .count = 1}, {0}};
static const option_table code_table[] = {{.items = &code_option, .count = 1}, {0}};
static const option_table shared_table[] = {{OPTION_ITEMS(shared_options)}, {0}};

static void print_help(const invocation *call) {
    const command *chosen = call->command;
    printf("usage: karst %s %s\n\n%c%s.\n\n", chosen->name, chosen->synopsis,
           toupper((unsigned char)chosen->summary[0]), chosen->summary + 1);
    help_print(&call->options);
}

// The option that `word` names, as --flag or --flag=value, or NULL.
static option_entry *find_flag(option_set *set, const char *word) {
    if (strcmp(word, "-o") == 0) return option_set_find(set, output_option.name);
    if (strcmp(word, "-e") == 0) return option_set_find(set, code_option.name);
    const size_t length = strcspn(word, "=");
    for (option_entry *entry = set->entries; entry < set->entries + set->count; entry++) {
        const phrase flag = help_flag(entry->item.name);
        if (strlen(flag.text) == length && memcmp(flag.text, word, length) == 0) return entry;
    }
    return NULL;
}

// Reads the flag at `*next`, and moves past it and its value. Unless `store`, that is all.
static karst_result read_flag(option_set *set, char ***next, bool store, karst_error *error) {
    const char *word = *(*next)++;
    option_entry *entry = find_flag(set, word);
    if (!entry) return karst_error_set(error, KARST_ERR_ARGUMENT, "unknown option %s", word);
    const option *item = &entry->item;
    const char *equals = strchr(word, '=');
    const bool bare = item->type == OPTION_SWITCH && !equals;
    if (!bare && !equals && !**next)
        return karst_error_set(error, KARST_ERR_ARGUMENT, "%s needs a value", word);
    const char *value = bare ? NULL : equals ? equals + 1 : *(*next)++;
    if (!store) return KARST_OK;

    option_entry_mark(entry);
    void *field = option_entry_field(entry);
    if (value) return option_parse(item, help_flag(item->name).text, value, field, error);
    *(karst_bool *)field = !item->negated;
    return KARST_OK;
}

static karst_result check_line(invocation *call, karst_error *error) {
    const command *chosen = call->command;
    if (call->operand_count < chosen->min_operands && !call->code)
        return karst_error_set(error, KARST_ERR_ARGUMENT, "name %s", chosen->operand);
    if (call->operand_count > chosen->max_operands)
        return karst_error_set(error, KARST_ERR_ARGUMENT, "unexpected argument '%s'",
                               call->operands[chosen->max_operands]);
    if (chosen->writes && !call->output)
        return karst_error_set(error, KARST_ERR_ARGUMENT, "name the file to write with -o");
    for (size_t i = 0; chosen->writes && i < call->operand_count; i++)
        if (i + 1 != chosen->in_place && system_same_file(call->operands[i], call->output))
            return karst_error_set(error, KARST_ERR_ARGUMENT, "-o %s would overwrite the input",
                                   call->output);
    return option_set_finish(&call->options, error);
}

// Stops at --help, and sets `help`.
static karst_result read_words(invocation *call, bool store, bool *help, karst_error *error) {
    option_set *set = &call->options;
    call->operand_count = 0;
    bool flags = true;
    for (char **next = call->words; *next;) {
        const char *word = *next;
        if (flags && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)) {
            *help = true;
            return KARST_OK;
        }
        // After a script's name all is the script's own, but for --threads.
        const bool scripted = call->command->has_code && call->operand_count > 0;
        const option_entry *entry = find_flag(set, word);
        const bool shared = entry == option_set_find(set, shared_options[0].name);
        if (flags && strcmp(word, "--") == 0) {
            flags = false;
            next++;
        } else if (flags && word[0] == '-' && word[1] && (!scripted || shared)) {
            const karst_result result = read_flag(set, &next, store, error);
            if (result != KARST_OK) return result;
        } else {
            call->operands[call->operand_count++] = *next++;
        }
    }
    return KARST_OK;
}

// Help shows the request's defaults, so it is looked for before anything is stored.
static karst_result read_line(invocation *call, bool *help, karst_error *error) {
    karst_result result = read_words(call, false, help, error);
    if (result != KARST_OK || *help) return result;
    result = read_words(call, true, help, error);
    return result == KARST_OK ? check_line(call, error) : result;
}

// The libraries name parameters. Here they are flags.
static phrase in_flags(const invocation *call, const char *message) {
    return help_translate(&call->options, message, call->words);
}

static void write_note(void *call, const char *message) {
    const karst_log log = terminal_log();
    log.note(log.user, strchr(message, '`') ? in_flags(call, message).text : message);
}

karst_result command_misused(invocation *call, const char *message) {
    fprintf(stderr, "karst %s: %s (see karst %s --help)\n", call->command->name,
            in_flags(call, message).text, call->command->name);
    call->status = EXIT_USAGE;
    return KARST_ERR_ARGUMENT;
}

bool command_parse(invocation *call, const option_table *tables, void *request) {
    const command *chosen = call->command;
    if (chosen->writes) option_set_add(&call->options, output_table, call);
    if (chosen->has_code) option_set_add(&call->options, code_table, call);
    if (tables) option_set_add(&call->options, tables, request);
    option_set_add(&call->options, shared_table, call);

    karst_error error;
    bool help = false;
    if (read_line(call, &help, &error) != KARST_OK) {
        command_misused(call, error.message);
        return false;
    }
    if (help) {
        print_help(call);
        return false;
    }
    call->memory_bytes =
        call->memory_mib ? (uint64_t)call->memory_mib << 20 : KARST_DEFAULT_MEMORY_BYTES;
    karst_context_def def = karst_context_def_default();
    def.threads = call->threads < KARST_MAX_THREADS ? call->threads : KARST_MAX_THREADS;
    def.log = (karst_log){write_note, call};
    def.files = system_tidy_files();
    call->progress = terminal_progress();
    if (karst_context_create(&def, &call->context, &error) == KARST_OK) return true;
    terminal_error(error.message);
    call->status = EXIT_FAILED;
    return false;
}

karst_open_def command_opening(const invocation *call) {
    karst_open_def def = karst_open_def_default();
    def.context = call->context;
    def.progress = call->progress;
    def.memory_bytes = call->memory_bytes;
    return def;
}

int command_run(const command *chosen, const char *program, char **words) {
    size_t count = 1;
    while (words[count - 1]) count++;
    const char **operands = calloc(count, sizeof *operands);
    if (!operands) {
        terminal_error("out of memory");
        return EXIT_FAILED;
    }
    invocation call = {chosen, program, words, .status = -1, .operands = operands};
    karst_error error = {KARST_OK, ""};
    karst_result result = chosen->run(&call, &error);
    if (result == KARST_OK && call.context)
        result = karst_context_check_reads(call.context, &error);
    terminal_clear();
    karst_context_release(call.context);
    free(operands);
    if (call.status >= 0) return call.status;
    if (result == KARST_OK) return EXIT_SUCCESS;
    terminal_error(in_flags(&call, error.message).text);
    return EXIT_FAILED;
}
