#include "analysis/startup/startup.h"

#include "analysis/common.h"
#include "analysis/startup/findings.h"
#include "analysis/startup/parts.h"
#include "analysis/startup/step_list.h"
#include "model/printable.h"

static void add_tables(Document *document, const Audit *audit, const Rankings *rankings)
{
    if (!audit->query.library)
        add_stages(document, audit);
    add_ranking(document, audit, rankings, RANKING_CONSTRUCTORS);
    add_parts(document, audit);
    add_libraries(document, audit);
    if (!audit->query.library)
        add_unused_libraries(document, audit);
    for (RankingKind kind = RANKING_DLOPENS; kind < RANKING_COUNT; kind++)
        add_ranking(document, audit, rankings, kind);
    if (!audit->query.library)
        add_programs(document, audit);
}

Document *analyse_startup(const Model *model, const StartupQuery *query, GError **error)
{
    Audit *audit = audit_new(model, query, error);
    if (!audit)
        return NULL;
    Document *document = cost_document_new("startup", model, query->selection);
    g_autofree char *until = query->until ? printable_string(query->until) : NULL;
    document_set(document, "until", text_value(until));
    g_auto(Rankings) rankings = rankings_of(audit);
    add_findings(document, audit, &rankings);
    add_startup_notices(document, audit);
    if (query->lists_steps) {
        add_step_list(document, audit);
    } else {
        add_tables(document, audit, &rankings);
        document_remark(document, REMARK_NOTE,
                        "misses: of the last-level cache. sys: syscalls. file, anon: first touches "
                        "of pages with and without a file, which stand in for page faults.");
    }
    add_step_data(document, audit);
    return document;
}
