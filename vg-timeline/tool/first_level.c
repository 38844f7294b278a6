#include "tool/first_level.h"

#include "core/containers.h"
#include "tool/options.h"
#include "tool/system.h"

struct ThreadCaches {
    ThreadCaches *next;
    /* The contents while another thread runs; made when that first happens. */
    DataLine *d1_lines;
    ParkedLine *i1_lines;
};

DataCache caches_d1;
CodeCache caches_i1;
static Table code_lines;
static ThreadCaches *threads, *selected;

void first_level_init(void)
{
    data_cache_init(&caches_d1, options.d1, system_alloc_near);
    code_cache_init(&caches_i1, options.i1);
}

CodeLine *first_level_code_line(uint64_t address)
{
    uint64_t number = address >> caches_i1.shape.line_bits;
    CodeLine *line = table_find(&code_lines, number);
    if (!line) {
        line = system_alloc_near(sizeof *line);
        *line = (CodeLine){CODE_LINE_ABSENT, number};
        table_add(&code_lines, number, line);
    }
    return line;
}

ThreadCaches *first_level_new_thread(void)
{
    ThreadCaches *thread = host_alloc(sizeof *thread);
    thread->next = threads;
    return threads = thread;
}

static size_t d1_bytes(void)
{
    return caches_d1.line_count * sizeof(DataLine);
}

static void empty_first_level(void)
{
    data_cache_empty(&caches_d1);
    code_cache_evict(&caches_i1, 0, UINT64_MAX);
}

void first_level_free_thread(ThreadCaches *thread)
{
    ThreadCaches **link = &threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    if (selected == thread) {
        selected = NULL;
        empty_first_level();
    }
    host_free(thread->d1_lines, d1_bytes());
    host_free(thread->i1_lines, caches_i1.slot_count * sizeof(ParkedLine));
    host_free(thread, sizeof *thread);
}

void first_level_select(ThreadCaches *thread)
{
    if (thread == selected)
        return;
    if (selected) {
        if (!selected->d1_lines) {
            selected->d1_lines = host_alloc(d1_bytes());
            selected->i1_lines = host_alloc(caches_i1.slot_count * sizeof(ParkedLine));
        }
        VG_(memcpy)(selected->d1_lines, caches_d1.lines, d1_bytes());
        code_cache_park(&caches_i1, selected->i1_lines);
    }
    if (thread->d1_lines) {
        VG_(memcpy)(caches_d1.lines, thread->d1_lines, d1_bytes());
        code_cache_unpark(&caches_i1, thread->i1_lines);
    } else {
        empty_first_level();
    }
    selected = thread;
}

void first_level_make_cold(ThreadCaches *thread)
{
    selected = thread;
    empty_first_level();
}

void first_level_mark_remapped(uint64_t address, uint64_t bytes)
{
    data_cache_mark_remapped(&caches_d1, address, bytes);
    code_cache_evict(&caches_i1, address, bytes);
    for (const ThreadCaches *thread = threads; thread; thread = thread->next)
        if (thread != selected && thread->d1_lines) {
            DataCache parked = caches_d1;
            parked.lines = thread->d1_lines;
            data_cache_mark_remapped(&parked, address, bytes);
            for (ParkedLine *slot = thread->i1_lines;
                 slot < thread->i1_lines + caches_i1.slot_count; slot++)
                if (slot->line &&
                    (slot->line->number << caches_i1.shape.line_bits) - address < bytes)
                    slot->line = NULL;
        }
}
