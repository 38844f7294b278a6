#include "data/order.h"

static uint64_t span_count, query_count;

static void begin_span(Strand *strand)
{
    Span *span = host_alloc_for_good(sizeof *span);
    *span = (Span){strand, ++span_count};
    strand->current = span;
}

Strand *order_create(Strand *creator, uint32_t thread)
{
    Strand *strand = host_alloc_for_good(sizeof *strand);
    strand->thread = thread;
    if (creator) {
        strand->created_in = creator->current;
        begin_span(creator);
    }
    begin_span(strand);
    return strand;
}

void order_join(Strand *joiner, Strand *ended)
{
    begin_span(joiner);
    ended->joined_in = joiner->current;
}

bool order_precedes(const Span *earlier, const Span *later)
{
    uint64_t first = earlier->number, last = later->number;
    query_count++;
    for (const Span *span = later; span && span->number >= first; span = span->strand->created_in) {
        span->strand->last_query = query_count;
        span->strand->reached = span->number;
    }
    for (const Span *span = earlier; span && span->number <= last; span = span->strand->joined_in)
        if (span->strand->last_query == query_count && span->number <= span->strand->reached)
            return true;
    return false;
}
