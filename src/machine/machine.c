/* Building a machine, and the services that its parts share. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bounds.h"
#include "image/demangle.h"
#include "machine/board.h"

/* Only the number is kept: a real trap is handled between runs, where each Unicorn is alike. */
static void on_trap(uc_engine *uc, uint32_t number, void *user)
{
    struct machine *machine = user;
    if (machine->core->stand_in && machine->core->stand_in(machine, number))
        return;
    machine->trap = (int)number;
    uc_emu_stop(uc);
}

static bool on_bad_access(uc_engine *uc, uc_mem_type type, uint64_t address, int size,
                          int64_t value, void *user)
{
    (void)uc, (void)type, (void)size, (void)value;
    struct machine *machine = user;
    /* Older Unicorns run on to the end of the block, which can hold more bad accesses. */
    if (!machine->has_fault_address)
        machine->fault_address = (uint32_t)address;
    machine->has_fault_address = true;
    return false;
}

static bool open_engine(struct machine *machine, struct error *error)
{
    uc_hook hook;
    uc_err status = machine->core->open(machine);
    if (!status)
        status = uc_hook_add(machine->uc, &hook, UC_HOOK_INTR, (void *)on_trap, machine, 1, 0);
    if (!status)
        status = uc_hook_add(machine->uc, &hook, UC_HOOK_MEM_INVALID, (void *)on_bad_access,
                             machine, 1, 0);
    if (!status)
        status = uc_context_alloc(machine->uc, &machine->reset_context);
    if (!status)
        status = uc_context_save(machine->uc, machine->reset_context);
    return !status || error_set(error, "Unicorn cannot emulate this core: %s", uc_strerror(status));
}

static bool open_profiler(struct machine *machine, struct error *error)
{
    const struct machine_options *options = &machine->options;
    emuprof_image *images = array_new(options->image_count, sizeof *images);
    if (!images)
        return error_no_memory(error);
    /* The file is not read again, as it may be a pipe, or have been rebuilt by now. */
    for (size_t i = 0; i < options->image_count; i++) {
        const struct image_contents *contents = image_contents(options->images[i]);
        images[i] = (emuprof_image){
            .path = contents->path, .data = contents->file, .size = contents->file_size};
    }
    emuprof_options profiler = options->profiler;
    profiler.size = sizeof profiler;
    profiler.mode = EMUPROF_MODE_FULL;
    profiler.has_run_options = true;
    profiler.elf_data = images[0].data;
    profiler.elf_size = images[0].size;
    profiler.images = images + 1;
    profiler.image_count = options->image_count - 1;
    int failure = emuprof_open(&machine->profiler, machine->uc, images[0].path, &profiler);
    free(images);
    error->message[0] = '\0';
    return !failure;
}

/* Finds the first address that both segments load, and with different bytes. */
static bool find_clash(const struct image_segment *one, const struct image_segment *other,
                       uint32_t *address)
{
    uint64_t end = least_of((uint64_t)one->load_address + one->file_size,
                            (uint64_t)other->load_address + other->file_size);
    for (uint64_t at = most_of(one->load_address, other->load_address); at < end; at++) {
        *address = (uint32_t)at;
        if (one->bytes[at - one->load_address] != other->bytes[at - other->load_address])
            return true;
    }
    return false;
}

/* A bootloader may carry a copy of its application, so equal bytes are no mistake. */
static bool check_pair(const struct image_contents *earlier, const struct image_contents *later,
                       struct error *error)
{
    if (later->isa != earlier->isa)
        return error_set(error, "%s: it is built for another instruction set than %s", later->path,
                         earlier->path);
    for (size_t i = 0; i < later->segment_count; i++) {
        for (size_t j = 0; j < earlier->segment_count; j++) {
            uint32_t address;
            if (find_clash(&later->segments[i], &earlier->segments[j], &address))
                return error_set(error,
                                 "%s: it would overwrite %s at 0x%08x; link each image for its own "
                                 "part of memory",
                                 later->path, earlier->path, (unsigned)address);
        }
    }
    return true;
}

static bool check_images(const struct machine_options *options, struct error *error)
{
    for (size_t i = 1; i < options->image_count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (!check_pair(image_contents(options->images[j]), image_contents(options->images[i]),
                            error))
                return false;
        }
    }
    return true;
}

/* Unicorn does extra work after each run unless `until` is 0. */
static uint64_t choose_until(const struct machine_options *options)
{
    for (size_t i = 0; i < options->image_count; i++) {
        const struct image_contents *contents = image_contents(options->images[i]);
        bool is_table = contents->has_vector_table && contents->vector_table == 0;
        if (!is_table && image_bytes(options->images[i], 0, 2))
            return UINT32_MAX;
    }
    return 0;
}

static bool build(struct machine *machine, struct error *error)
{
    const struct machine_options *options = &machine->options;
    machine->state = array_new(1, machine->core->state_size);
    if (!machine->state)
        return error_no_memory(error);
    if (!check_images(options, error) ||
        !memory_lay_out(&machine->memory, options, &machine->core->bus, error) ||
        !open_engine(machine, error) ||
        !memory_load(&machine->memory, machine->uc, options, error) ||
        !peripherals_open(machine, error))
        return false;
    machine->until = choose_until(options);
    machine->core->reset(machine);
    if (screen_open(machine))
        return error_no_memory(error);
    return open_profiler(machine, error);
}

struct machine *machine_open(const struct machine_options *options, struct error *error)
{
    struct machine *machine = array_new(1, sizeof *machine);
    if (!machine) {
        error_no_memory(error);
        return NULL;
    }
    machine->options = *options;
    machine->core =
        image_contents(options->images[0])->isa == IMAGE_THUMB ? &cortex_m_core : &rv32_core;
    if (build(machine, error))
        return machine;
    machine_close(machine);
    return NULL;
}

void machine_close(struct machine *machine)
{
    if (!machine)
        return;
    emuprof_close(machine->profiler);
    if (machine->reset_context)
        uc_context_free(machine->reset_context);
    hidden_free(&machine->hidden);
    if (machine->uc)
        uc_close(machine->uc);
    memory_free(&machine->memory);
    peripherals_free(&machine->peripherals);
    spin_free(&machine->spin);
    settle_free(&machine->settle);
    map_free(&machine->aligned_writes);
    free(machine->state);
    free(machine);
}

/* A context holds pointers into its own engine too. They are all that differs at reset. */
static bool copy_registers(struct machine *to, const struct machine *from)
{
    uc_context *context;
    if (uc_context_alloc(from->uc, &context))
        return false;
    bool is_saved = !uc_context_save(from->uc, context);
    const char *own = (const char *)to->reset_context;
    const char *other = (const char *)from->reset_context;
    size_t size = uc_context_size(from->uc);
    for (size_t at = 0; at + sizeof(void *) <= size; at += sizeof(void *)) {
        if (memcmp(own + at, other + at, sizeof(void *)) != 0)
            memcpy((char *)context + at, own + at, sizeof(void *));
    }
    bool is_copied = is_saved && !uc_context_restore(to->uc, context);
    uc_context_free(context);
    return is_copied;
}

struct machine *machine_clone(struct machine *machine)
{
    struct machine_options options = machine->options;
    options.max_instructions = options.max_ticks = options.max_free_run = 0;
    options.settle_periods = options.max_periods = 0;
    options.is_experiment = false;
    options.print = NULL;
    options.progress = NULL;
    options.profiler.data_path = options.profiler.speedscope_path = options.profiler.html_path = "";
    options.profiler.from = options.profiler.to = "";
    options.profiler.capture = "block";

    struct error error;
    struct machine *clone = machine_open(&options, &error);
    if (!clone || !copy_registers(clone, machine) ||
        !peripherals_copy(&clone->peripherals, &machine->peripherals)) {
        machine_close(clone);
        return NULL;
    }
    memory_copy(&clone->memory, &machine->memory);
    memcpy(clone->state, machine->state, machine->core->state_size);
    clone->semihosting = machine->semihosting;
    clone->pc = machine->pc;
    clone->is_asleep = machine->is_asleep;
    clone->now = clone->epoch = machine->now;
    clone->periods = machine->periods;
    return clone;
}

emuprof *machine_profiler(struct machine *machine)
{
    return machine->profiler;
}

emuprof_counts machine_counts(struct machine *machine)
{
    emuprof_counts counts = {.size = sizeof counts};
    emuprof_get_counts(machine->profiler, &counts);
    return counts;
}

uint64_t machine_ticks(struct machine *machine)
{
    return machine->epoch + emuprof_ticks(machine->profiler);
}

void machine_attend(struct machine *machine)
{
    emuprof_stop_after(machine->profiler, 0);
}

void machine_print(struct machine *machine, uint8_t byte)
{
    machine->printed++;
    if (machine->options.print)
        machine->options.print(machine->options.user, byte);
}

struct place machine_place(const struct machine *machine, uint32_t address)
{
    struct place place;
    snprintf(place.text, sizeof place.text, "the code at 0x%08x", (unsigned)address);
    for (size_t i = 0; i < machine->options.image_count; i++) {
        const struct image_function *function =
            image_function_at(machine->options.images[i], address);
        if (!function)
            continue;
        char *name = demangle(function->symbol);
        snprintf(place.text, sizeof place.text, "%s", name ? name : function->symbol);
        free(name);
    }
    return place;
}

void machine_stop(struct machine *machine, emuprof_stop stop, const char *format, ...)
{
    if (machine->result.stop)
        return;
    machine->result.stop = stop;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(machine->result.detail, sizeof machine->result.detail, format, arguments);
    va_end(arguments);
}

void machine_note(struct machine *machine, const char *format, ...)
{
    char text[sizeof machine->result.detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    emuprof_note(machine->profiler, text);
}
