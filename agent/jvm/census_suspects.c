/* The holders that nobody has on record. They are inferred from what the methods on other threads' stacks call. */
#include "base/text.h"
#include "base/units.h"
#include "jvm/call_frames.h"
#include "jvm/census_look.h"

#define BORROWS "getConnection borrow* checkout* checkOut* lease* getResource acquireConnection"
#define RETURNS "close* release* return* free* checkin* checkIn* commit* cleanup* recycle* giveBack*"

struct search {
    struct census_look *look;
    struct resource *resource;
    const struct known_thread *waiter;
    struct protocol protocol;
    const char *field; /* that the waiter's call was made on, or "" */
    size_t depth;      /* of the waiter's frames, those that others may be compared with */
};

/* The frame that makes a thread a suspect, -1 if it is one without such a frame, or INNOCENT. */
typedef int32_t suspect_test(const struct search *search, const struct known_thread *thread);

enum { INNOCENT = -2 };

static void add_suspects(const struct search *search, suspect_test *test, enum certainty certainty) {
    struct census_look *look = search->look;
    search->resource->shared = certainty == PROBABLE;
    if (look->searches == 0)
        return;
    look->searches--;
    for (struct seen_thread *seen = look->snapshot->threads; seen != NULL; seen = seen->next) {
        struct known_thread *known = (struct known_thread *)seen;
        int32_t frame = seen->stack != NULL && seen->weight_ns > 0 ? test(search, known) : INNOCENT;
        if (frame != INNOCENT)
            census_add_holder(look, search->resource, known, known, frame, certainty);
    }
}

static const struct frame *site_of(const struct known_thread *thread) {
    return thread->seen.stack->frames[thread->seen.site];
}

/* The index of the waiter's frame in that method, below its site; or 0. */
static size_t shared_with_waiter(const struct search *search, const struct frame *frame) {
    for (size_t i = search->waiter->seen.site; i < search->depth; i++)
        if (frame_same_method(frame, search->waiter->seen.stack->frames[i]))
            return i;
    return 0;
}

/* One object may be in fields of several classes, but hardly in two of one. */
static bool is_other_field(const char *a, const char *b) {
    const char *dot = strrchr(a, '.');
    return dot != NULL && strncmp(a, b, (size_t)(dot - a) + 1) == 0 && strcmp(a, b) != 0;
}

/* The waiter's way in shows what else takes from the pool: a frame in the same method holds once it is past that call.
 */
static struct frame_calls read_borrowing(const struct search *search, const struct known_thread *thread, size_t index) {
    size_t shared = shared_with_waiter(search, thread->seen.stack->frames[index]);
    struct protocol protocol = search->protocol;
    struct buffer takes = {0};
    if (shared > search->waiter->seen.site || (shared > 0 && search->waiter->guess.pool == NULL)) {
        buffer_format(&takes, "%s %s", protocol.takes, search->waiter->seen.stack->frames[shared - 1]->method);
        protocol.takes = buffer_string(&takes);
    }
    struct frame_calls calls = call_frames_read(search->look->resolver, thread, index, protocol);
    buffer_finish(&takes);
    return calls;
}

static int32_t has_borrowed(const struct search *search, const struct known_thread *thread) {
    const struct stack *stack = thread->seen.stack;
    const struct pool_type *pool = search->waiter->guess.pool, *in_use = pools_find_in_use(stack);
    bool waits = thread->seen.activity == ACTIVITY_POOL;
    if (in_use != NULL && in_use != pool && pool != NULL && *pool->users != '\0')
        return INNOCENT;
    for (size_t i = waits ? thread->seen.site + 1 : 0; i < stack->depth; i++) {
        if (frame_is_jdk(stack->frames[i]) || (waits && !stack->frames[i]->application))
            continue;
        struct frame_calls calls = read_borrowing(search, thread, i);
        if (calls.holds && !is_other_field(search->field, calls.field))
            return (int32_t)i;
    }
    return in_use != NULL && in_use == pool ? -1 : INNOCENT;
}

bool census_find_borrowers(struct census_look *look, struct resource *resource) {
    enum { APPLICATION_FRAMES = 2, MOST_FRAMES = 32 };
    const struct known_thread *waiter = census_first_waiter(resource);
    const struct stack *stack = waiter->seen.stack;
    struct buffer takes = {0};
    bool known = waiter->guess.pool != NULL && *waiter->guess.pool->classes != '\0', gives = false;
    struct search search = {look, resource, waiter, {BORROWS, known ? RETURNS : RETURNS " put offer add", false},
                            "",   0};
    buffer_text(&takes, BORROWS);
    /* Up to the application's frame that will give it back. Those above that one are wrappers. */
    size_t index = waiter->seen.site + (waiter->guess.pool != NULL);
    for (size_t passed = 0; !gives && passed < APPLICATION_FRAMES && index < min_u64(stack->depth, MOST_FRAMES);
         index++) {
        if (!stack->frames[index]->application)
            continue;
        struct frame_calls calls =
            read_borrowing(&(struct search){look, resource, waiter, search.protocol, "", 0}, waiter, index);
        search.field = passed++ == 0 ? calls.field : search.field;
        gives = calls.gives;
        const char *callee = stack->frames[index - 1]->method;
        if (gives && !text_in_list(callee, "get take poll call run exec* invoke* apply await* do* handle*"))
            buffer_format(&takes, " %s", callee);
    }
    search.depth = index;
    search.protocol.takes = buffer_string(&takes);
    add_suspects(&search, has_borrowed, PROBABLE);
    buffer_finish(&takes);
    return gives;
}

static int32_t has_permit(const struct search *search, const struct known_thread *thread) {
    const struct stack *stack = thread->seen.stack;
    for (size_t i = 0; i < stack->depth; i++) {
        if (frame_is_jdk(stack->frames[i]))
            continue;
        struct frame_calls calls = call_frames_read(search->look->resolver, thread, i, search->protocol);
        if (calls.holds && (*search->field == '\0' || *calls.field == '\0' || strcmp(search->field, calls.field) == 0))
            return (int32_t)i;
    }
    return INNOCENT;
}

bool census_find_permit_holders(struct census_look *look, struct resource *resource) {
    static const struct protocol permits = {"acquire* tryAcquire*", "release*", true},
                                 stamps = {"readLock* writeLock* tryReadLock tryWriteLock", "unlock*", true};
    const struct known_thread *waiter = census_first_waiter(resource);
    bool stamped = text_ends_with(resource->class_name, ".StampedLock"), own = waiter->seen.kind == KIND_SYNCHRONIZER;
    if (!stamped && !own && waiter->seen.kind != KIND_SEMAPHORE)
        return false;
    struct search search = {look, resource, waiter, stamped ? stamps : permits, "", 0};
    /* The application's own synchronizer is called through a method of its own, whose name is the one to look for. */
    size_t index = waiter->seen.site + (own && waiter->seen.site + 1 < waiter->seen.stack->depth);
    if (index > waiter->seen.site)
        search.protocol = (struct protocol){site_of(waiter)->method, "release* unlock* exit* leave* countDown", true};
    struct frame_calls calls = call_frames_read(look->resolver, waiter, index, search.protocol);
    search.field = calls.field;
    add_suspects(&search, has_permit, PROBABLE);
    return calls.gives;
}

static bool in_same_file(const struct frame *a, const struct frame *b) {
    size_t length = strcspn(a->class_name, "$");
    return length == strcspn(b->class_name, "$") && strncmp(a->class_name, b->class_name, length) == 0;
}

static int32_t will_produce(const struct search *search, const struct known_thread *thread) {
    const struct stack *stack = thread->seen.stack;
    const struct frame *site = site_of(search->waiter);
    enum evidence needs = search->waiter->guess.needs;
    bool latch = text_ends_with(search->resource->class_name, ".CountDownLatch");
    /* The main thread often ends by releasing threads that have nothing to do. */
    if (thread->seen.resource == search->resource ||
        (latch && strcmp(stack->frames[stack->depth - 1]->method, "main") == 0))
        return INNOCENT;
    for (size_t i = 0; i < stack->depth; i++) {
        const struct frame *frame = stack->frames[i];
        bool near = in_same_file(frame, site) && !frame->application;
        const char *gives = needs == NEEDS_PEER ? "notifyAll signalAll"
                            : latch             ? "countDown"
                            : near              ? "complete* set setException"
                                                : "complete completeExceptionally";
        if (text_in_list(frame->class_name, "java.util.concurrent.CompletableFuture$AsyncSupply") &&
            text_ends_with(search->resource->class_name, ".CompletableFuture"))
            return (int32_t)i;
        if (!frame_is_jdk(frame) && (needs != NEEDS_PEER || frame_same_method(frame, site)) &&
            call_frames_read(search->look->resolver, thread, i, (struct protocol){"", gives, false}).gives)
            return (int32_t)i;
    }
    return INNOCENT;
}

void census_find_producers(struct census_look *look, struct resource *resource) {
    if (text_ends_with(resource->class_name, ".FutureTask"))
        census_find_lock_owners(look, resource);
    else
        add_suspects(&(struct search){look, resource, census_first_waiter(resource), .field = ""}, will_produce,
                     PROBABLE);
}

/* A queue's two ends are mostly in one package. */
static int32_t consumes(const struct search *search, const struct known_thread *thread) {
    const struct stack *stack = thread->seen.stack;
    const char *name = site_of(search->waiter)->class_name, *dot = strrchr(name, '.');
    for (size_t i = 0; i < stack->depth && thread->seen.resource != search->resource; i++)
        if (!frame_is_jdk(stack->frames[i]) &&
            strncmp(stack->frames[i]->class_name, name, dot != NULL ? (size_t)(dot - name) : 0) == 0 &&
            call_frames_read(search->look->resolver, thread, i, search->protocol).holds)
            return -1;
    return INNOCENT;
}

void census_find_consumers(struct census_look *look, struct resource *resource) {
    add_suspects(
        &(struct search){look, resource, census_first_waiter(resource), {"take* poll* drainTo", "*", false}, "", 0},
        consumes, PROBABLE);
}

/* The field is the class, or "" for any. A thread never waits for its own initialiser. */
static int32_t initialises(const struct search *search, const struct known_thread *thread) {
    const struct stack *stack = thread->seen.stack;
    for (size_t i = stack->depth; i-- > 0 && thread->seen.resource != search->resource;)
        if (strcmp(stack->frames[i]->method, "<clinit>") == 0 &&
            (*search->field == '\0' || strcmp(stack->frames[i]->class_name, search->field) == 0))
            return (int32_t)i;
    return INNOCENT;
}

void census_find_initialisers(struct census_look *look, struct resource *resource) {
    const struct known_thread *waiter = census_first_waiter(resource);
    struct search search = {look, resource, waiter, .field = waiter->needed_class};
    resource->instance = 0;
    if (*search.field != '\0')
        add_suspects(&search, initialises, CERTAIN);
    search.field = "";
    if (resource->holders == NULL) /* It is that of a superclass, or was asked for by reflection. */
        add_suspects(&search, initialises, PROBABLE);
    const struct seen_holder *first = resource->holders;
    resource->class_name = *waiter->needed_class != '\0' ? waiter->needed_class
                           : first != NULL               ? first->stack->frames[first->lock_frame]->class_name
                                                         : UNKNOWN_MONITOR;
}
