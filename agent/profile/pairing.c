/* Finding a site again in a profile of another build, where lines have moved and lambdas have other numbers.
 *
 * A family is the sites of one lock class in one method. Edits move a method's sites but seldom reorder them, so the
 * two sides of a family are aligned in line order, as a text diff aligns lines. Matching equal lines first would go
 * wrong whenever one site moves to where another was. */
#include "profile/diff.h"

#include "base/text.h"
#include "base/units.h"

/* Aligning takes quadratic time, so larger families are matched by their lines alone. */
enum { LARGEST_ALIGNED = 200 };

typedef ARRAY(struct rated_site) rated_sites;

/* Compilers number lambdas and anonymous classes through a file: lambda$run$3, run$lambda-3, Shop$1. */
static const char *next_character(const char *name) {
    bool numbered = *name == '$' || *name == '-';
    for (name++; numbered && text_is_digit(*name);)
        name++;
    return name;
}

static int compare_unnumbered(const char *a, const char *b) {
    for (; *a != '\0' && *a == *b; a = next_character(a))
        b = next_character(b);
    return (unsigned char)*a - (unsigned char)*b;
}

static int compare_families(const struct site_key *a, const struct site_key *b) {
    int order = compare_unnumbered(a->monitor_class, b->monitor_class);
    if (order == 0)
        order = compare_unnumbered(a->frame->class_name, b->frame->class_name);
    if (order == 0)
        order = compare_unnumbered(a->frame->method, b->frame->method);
    if (order == 0)
        order = compare_u64(a->kind, b->kind);
    return order != 0 ? order : compare_u64(a->label, b->label);
}

static int by_family_and_line(const void *left, const void *right) {
    const struct site_key *a = &((const struct rated_site *)left)->site->key;
    const struct site_key *b = &((const struct rated_site *)right)->site->key;
    int order = compare_families(a, b);
    if (order == 0)
        order = (a->frame->line > b->frame->line) - (a->frame->line < b->frame->line);
    return order != 0 ? order : site_key_compare(a, b);
}

static rated_sites rate_sites(const struct profile *profile, struct arena *arena) {
    double seconds = (double)profile_summary(profile).duration_ns / (double)SECOND;
    rated_sites all;
    ARRAY_TAKE(arena, all, profile->sites.count);
    for (size_t i = 0; i < all.count; i++) {
        const struct site *site = &profile->sites.items[i];
        all.items[i] = (struct rated_site){site, (double)(site->total.blocked_ns + site->below.blocked_ns) / seconds};
    }
    ARRAY_SORT(all, by_family_and_line);
    return all;
}

/* A point for being a pair at all, one for not having moved, and up to one for having a like rate. */
static double likeness(struct rated_site a, struct rated_site b) {
    bool unmoved = site_key_compare(&a.site->key, &b.site->key) == 0;
    if (!unmoved && a.site->field != NULL && b.site->field != NULL &&
        compare_unnumbered(a.site->field, b.site->field) != 0)
        return -1;
    double least = a.rate < b.rate ? a.rate : b.rate, most = a.rate < b.rate ? b.rate : a.rate;
    return 1 + unmoved + (most > 0 ? least / most : 1);
}

/* The best alignment of before from i on with after from j on, and whose turn it is there: like a comparison, below 0
 * for before's site alone, above 0 for after's, 0 for both. */
struct step {
    double score;
    int turn;
};

typedef struct step step_row[LARGEST_ALIGNED + 1];

static void align(rated_sites before, rated_sites after, step_row *steps) {
    for (size_t i = before.count + 1; i-- > 0;) {
        for (size_t j = after.count + 1; j-- > 0;) {
            struct step best = {0};
            if (i < before.count && j < after.count) {
                best.score = steps[i + 1][j + 1].score + likeness(before.items[i], after.items[j]);
                if (steps[i + 1][j].score > best.score)
                    best = (struct step){steps[i + 1][j].score, -1};
                if (steps[i][j + 1].score > best.score)
                    best = (struct step){steps[i][j + 1].score, 1};
            }
            steps[i][j] = best;
        }
    }
}

static void pair_family(rated_sites before, rated_sites after, step_row *steps, site_pairs *pairs) {
    bool aligned = before.count <= LARGEST_ALIGNED && after.count <= LARGEST_ALIGNED;
    if (aligned)
        align(before, after, steps);
    for (size_t i = 0, j = 0; i < before.count || j < after.count;) {
        int turn = i == before.count ? 1 : -1;
        if (i < before.count && j < after.count)
            turn = aligned ? steps[i][j].turn : by_family_and_line(&before.items[i], &after.items[j]);
        struct site_pair *pair = &pairs->items[pairs->count++];
        if (turn <= 0)
            pair->before = before.items[i++];
        if (turn >= 0)
            pair->after = after.items[j++];
    }
}

/* Takes key's family off the front of rest. */
static rated_sites take_family(rated_sites *rest, const struct site_key *key) {
    rated_sites family = {rest->items, 0};
    while (family.count < rest->count && compare_families(&rest->items[family.count].site->key, key) == 0)
        family.count++;
    *rest = (rated_sites){rest->items + family.count, rest->count - family.count};
    return family;
}

site_pairs pairing_of(const struct profile *before, const struct profile *after, struct arena *arena) {
    rated_sites earlier = rate_sites(before, arena), later = rate_sites(after, arena);
    site_pairs pairs = {arena_take(arena, earlier.count + later.count, sizeof *pairs.items), 0};
    step_row *steps = arena_take(arena, LARGEST_ALIGNED + 1, sizeof *steps);
    while (!arena->failed && (earlier.count > 0 || later.count > 0)) {
        bool earlier_first =
            later.count == 0 || (earlier.count > 0 && by_family_and_line(earlier.items, later.items) < 0);
        const struct site_key *key = &(earlier_first ? earlier : later).items[0].site->key;
        pair_family(take_family(&earlier, key), take_family(&later, key), steps, &pairs);
    }
    return pairs;
}
