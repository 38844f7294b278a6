#include "model/inline_shares.h"

#include "model/instructions.h"
#include "trace/costs.h"

/* A real function or an inlined copy, with the costs of the instructions that are its own. */
typedef struct Body {
    const InlinedCopy *copy;
    struct Body *first_child, *next_sibling;
    VgtCosts costs;
    guint depth, position, end; /* it and all inside it lie from `position` up to `end` */
} Body;

struct InlineCosts {
    GHashTable *by_owner; /* a Function or an InlinedCopy to its Body */
    GPtrArray *preorder;
    const Body **of_function; /* by the stream's index; NULL if nothing is inlined there */
};

typedef struct {
    const Model *model;
    InlineCosts *costs;
} Builder;

/* What a body has not yet given away. */
typedef struct {
    uint64_t own, with_inner;
} Stock;

struct InlineSharer {
    const InlineCosts *costs;
    int lanes;
    Stock *stock; /* by position, then by lane */
    InlineShare *shares;
};

/* One metric of a path, on its way through the bodies. */
typedef struct {
    int lane;
    uint64_t amount, available, passed, given;
} Draw;

static Body *body_of(InlineCosts *costs, const Function *real, const InlinedCopy *copy)
{
    gpointer owner = copy ? (gpointer)copy : (gpointer)real;
    Body *body = g_hash_table_lookup(costs->by_owner, owner);
    if (body)
        return body;
    body = g_new0(Body, 1);
    g_hash_table_insert(costs->by_owner, owner, body);
    if (copy) {
        Body *parent = body_of(costs, real, copy->site->copy);
        *body =
            (Body){.copy = copy, .next_sibling = parent->first_child, .depth = parent->depth + 1};
        parent->first_child = body;
    }
    return body;
}

static void add_instruction(const Function *function, uint64_t address, const VgtCosts *costs,
                            void *data)
{
    const Builder *builder = data;
    if (!source_has_inlining(builder->model, function->object))
        return;
    const Location *location = source_locate(builder->model, function, address);
    costs_add(&body_of(builder->costs, function, location ? location->copy : NULL)->costs, costs);
}

static void lay_out(GPtrArray *preorder, Body *body)
{
    body->position = preorder->len;
    g_ptr_array_add(preorder, body);
    for (Body *child = body->first_child; child; child = child->next_sibling)
        lay_out(preorder, child);
    body->end = preorder->len;
}

static bool has_inlining(const Image *image)
{
    for (uint32_t index = 1; index <= image->stream->functions.ids.count; index++)
        if (source_has_inlining(image->model, image->functions[index]->object))
            return true;
    return false;
}

static InlineCosts *inline_costs_new(const Image *image)
{
    uint32_t function_count = image->stream->functions.ids.count;
    InlineCosts *costs = g_new(InlineCosts, 1);
    *costs = (InlineCosts){g_hash_table_new_full(NULL, NULL, NULL, g_free), g_ptr_array_new(),
                           g_new0(const Body *, function_count + 1)};
    if (has_inlining(image))
        image_instruction_walk(image, add_instruction, &(Builder){image->model, costs});
    for (uint32_t index = 1; index <= function_count; index++) {
        Body *body = g_hash_table_lookup(costs->by_owner, image->functions[index]);
        if (!body || !body->first_child)
            continue;
        if (!body->end)
            lay_out(costs->preorder, body);
        costs->of_function[index] = body;
    }
    return costs;
}

void inline_costs_free(InlineCosts *costs)
{
    if (!costs)
        return;
    g_hash_table_unref(costs->by_owner);
    g_ptr_array_unref(costs->preorder);
    g_free(costs->of_function);
    g_free(costs);
}

static Stock *stock_of(const InlineSharer *sharer, guint position, int lane)
{
    return &sharer->stock[(size_t)position * sharer->lanes + lane];
}

InlineSharer *inline_sharer_new(const Image *image, const Metric *metric)
{
    if (!image->derived->inline_costs)
        image->derived->inline_costs = inline_costs_new(image);
    const GPtrArray *bodies = image->derived->inline_costs->preorder;
    if (!bodies->len)
        return NULL;
    InlineSharer *sharer = g_new(InlineSharer, 1);
    sharer->costs = image->derived->inline_costs;
    sharer->lanes = metric ? 1 : VGT_STORED_METRIC_COUNT;
    sharer->stock = g_new(Stock, (size_t)bodies->len * sharer->lanes);
    guint most_shares = 1;
    for (guint position = bodies->len; position-- > 0;) {
        const Body *body = bodies->pdata[position];
        most_shares = MAX(most_shares, body->end - position);
        for (int lane = 0; lane < sharer->lanes; lane++) {
            Stock *stock = stock_of(sharer, position, lane);
            stock->own = metric ? metric_value(metric, &body->costs) : body->costs.of[lane];
            stock->with_inner = stock->own;
            for (const Body *child = body->first_child; child; child = child->next_sibling)
                stock->with_inner += stock_of(sharer, child->position, lane)->with_inner;
        }
    }
    sharer->shares = g_new(InlineShare, most_shares);
    return sharer;
}

void inline_sharer_free(InlineSharer *sharer)
{
    g_free(sharer->stock);
    g_free(sharer->shares);
    g_free(sharer);
}

/* What the next `stock` units owe. Rounding a running sum keeps the total exact. */
static uint64_t owed_by(const Draw *draw, uint64_t stock)
{
    return stock ? scaled(draw->passed + stock, draw->amount, draw->available) - draw->given : 0;
}

/* False, and passes over all inside the body, if none of that owes anything. */
static bool draw_from(const InlineSharer *sharer, guint position, Draw *draws, int count,
                      VgtCosts *amounts)
{
    bool owes = false;
    for (const Draw *draw = draws; draw < draws + count; draw++) {
        Stock *stock = stock_of(sharer, position, draw->lane);
        uint64_t owed = owed_by(draw, stock->with_inner);
        stock->with_inner -= owed;
        owes |= owed != 0;
    }
    if (owes)
        *amounts = (VgtCosts){0};
    for (Draw *draw = draws; draw < draws + count; draw++) {
        Stock *stock = stock_of(sharer, position, draw->lane);
        uint64_t owed = owes ? owed_by(draw, stock->own) : 0;
        draw->passed += owes ? stock->own : stock->with_inner;
        draw->given += owed;
        stock->own -= owed;
        amounts->of[draw->lane] = owed;
    }
    return owes;
}

guint inline_sharer_take(InlineSharer *sharer, uint32_t function, const VgtCosts *amounts,
                         const InlineShare **shares)
{
    const Body *root = sharer->costs->of_function[function];
    if (!root)
        return 0;
    Draw draws[VGT_STORED_METRIC_COUNT];
    int draw_count = 0;
    VgtCosts unshared = *amounts; /* what no instruction accounts for, such as real time */
    for (int lane = 0; lane < sharer->lanes; lane++) {
        uint64_t available = stock_of(sharer, root->position, lane)->with_inner;
        uint64_t amount = MIN(amounts->of[lane], available);
        unshared.of[lane] -= amount;
        if (amount)
            draws[draw_count++] = (Draw){.lane = lane, .amount = amount, .available = available};
    }
    guint count = 0;
    for (guint position = root->position; position < root->end;) {
        const Body *body = sharer->costs->preorder->pdata[position];
        InlineShare *share = &sharer->shares[count];
        bool owes = draw_from(sharer, position, draws, draw_count, &share->amounts);
        share->copy = body->copy;
        share->depth = body->depth;
        count += owes;
        position = owes ? position + 1 : body->end;
    }
    if (count)
        costs_add(&sharer->shares[0].amounts, &unshared);
    *shares = sharer->shares;
    return count;
}
