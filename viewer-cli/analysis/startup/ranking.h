/* Constructors, dlopens and exit handlers, each ranked among their own kind. */
#ifndef VGT_ANALYSIS_STARTUP_RANKING_H
#define VGT_ANALYSIS_STARTUP_RANKING_H

#include "analysis/startup/audit.h"
#include "output/document.h"

typedef enum {
    RANKING_CONSTRUCTORS, /* those of start-up */
    RANKING_DLOPENS,
    RANKING_LATER_CONSTRUCTORS,
    RANKING_EXIT, /* handlers and destructors */
    RANKING_COUNT
} RankingKind;

/* Steps that are alike, in any process. */
typedef struct {
    const Step *first;
    const Image *image; /* that has `first` */
    uint64_t count;
    /* With the steps inside them, but for those that have rows in the same ranking. */
    VgtCosts costs;
    VgtCosts inclusive;
    GHashTable *callees; /* from Function to its cost, as a pointer */
} Ranked;

typedef struct {
    GPtrArray *rows; /* Ranked, the costliest first */
    uint64_t count;
    VgtCosts costs;
} Ranking;

typedef struct {
    Ranking of[RANKING_COUNT];
} Rankings;

Rankings rankings_of(const Audit *audit);
void rankings_clear(Rankings *rankings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rankings, rankings_clear)

void add_ranking(Document *document, const Audit *audit, const Rankings *rankings,
                 RankingKind kind);

#endif
