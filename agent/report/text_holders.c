/* The text report's account of what a lock's holders were doing. */
#include "base/units.h"
#include "profile/culprits.h"
#include "report/phrase.h"
#include "report/text_page.h"

enum { FRAMES_AT_TOP = 4, APPLICATION_FRAMES = 4, REMARK_COLUMN = 78 };

/* One frame after the indent, with a remark in the margin. */
static void add_frame(struct buffer *out, const struct frame *frame, const char *state, bool took_lock) {
    struct buffer line = {0};
    phrase_frame(&line, frame, FRAME_FULL);
    buffer_text(out, buffer_string(&line));
    if (*state != '\0' || took_lock)
        buffer_repeat(out, ' ', (size_t)max_u64(excess_u64(REMARK_COLUMN - TEXT_FRAME_INDENT, line.size), 2));
    buffer_format(out, "%s%s%s\n", state, *state != '\0' && took_lock ? " " : "", took_lock ? "<- took the lock" : "");
    buffer_fail(out, buffer_finish(&line));
}

/* The first frame's indent is already written. Of a long stretch, shows the ends and the application's frames. */
static void add_link(struct buffer *out, const struct culprit *culprit, const struct link *link) {
    struct frame_range range = culprit_range(culprit, link);
    size_t application_shown = 0;
    bool skipping = false;
    for (size_t i = range.from; i < range.to; i++) {
        const struct frame *frame = link->stack->frames[i];
        bool took_lock = (int64_t)i == link->lock_frame;
        bool shown = took_lock || i < range.from + FRAMES_AT_TOP || i + 1 == range.to ||
                     (frame->application && application_shown++ < APPLICATION_FRAMES);
        if (i > range.from && (shown || !skipping))
            buffer_repeat(out, ' ', TEXT_FRAME_INDENT);
        if (shown)
            add_frame(out, frame,
                      i == 0            ? phrase_state(link->state)
                      : i == range.from ? "and what it calls"
                                        : "",
                      took_lock);
        else if (!skipping)
            buffer_text(out, "...\n");
        skipping = !shown;
    }
}

static void add_culprit(struct buffer *out, const struct culprit *culprit, uint64_t whole_ns) {
    const struct holder *holder = culprit->example;
    text_share(out, culprit->blocked_ns, whole_ns);
    add_link(out, culprit, &holder->links[0]);
    for (size_t i = 1; i < holder->length; i++) {
        buffer_text(out, "        waiting for a ");
        phrase_name(out, holder->links[i].monitor_class);
        buffer_text(out, " held by ");
        phrase_name(out, holder->links[i].thread);
        buffer_format(out, "\n%*s", TEXT_FRAME_INDENT, "");
        add_link(out, culprit, &holder->links[i]);
    }
}

void text_holders(struct text_page *page, const struct site *sum) {
    struct buffer *out = page->out;
    uint64_t whole_ns = sum->total.blocked_ns, rest_ns = culprits_attributed_ns(sum);
    if (profile_summary(page->profile).holders != HOLDERS_ON && sum->holder_samples == 0)
        return;
    if (sum->key.kind != KIND_MONITOR && sum->holder_samples == 0 && sum->discarded_samples >= ENOUGH_SAMPLES) {
        buffer_text(out, "   Held by   unknown: readers, permits and stamps have no owner on record\n");
        return;
    }
    if (!culprits_known(sum)) {
        buffer_text(out, "   Held by   unknown: too few samples (");
        buffer_format(out, "%s usable, %s discarded)\n", figure_count(sum->holder_samples).text,
                      figure_count(sum->discarded_samples).text);
        return;
    }
    buffer_format(out, "   Held by   (estimated from %s samples; %s%% unattributed)\n",
                  figure_count(sum->holder_samples).text,
                  figure_ratio(scale_u64(excess_u64(whole_ns, rest_ns), 1000, whole_ns), 10, 0).text);
    culprits found = culprits_of(sum, CULPRITS_SHOWN, CULPRITS_PERCENT, &page->arena);
    size_t shown = 0;
    for (; shown < found.count && shown < CULPRITS_SHOWN &&
           (shown == 0 || found.items[shown].blocked_ns >= whole_ns / 50);
         shown++) {
        add_culprit(out, &found.items[shown], whole_ns);
        rest_ns -= found.items[shown].blocked_ns;
    }
    if (shown < found.count) {
        text_share(out, rest_ns, whole_ns);
        buffer_text(out, "other code\n");
    }
}
