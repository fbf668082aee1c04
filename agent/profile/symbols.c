#include "profile/symbols.h"

#include "base/table.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>

struct symbols {
    struct table *texts;
    struct table *frames;
    struct table *stacks;
    struct table *holders;
};

struct symbols *symbols_create(struct memory *memory) {
    struct symbols *symbols = memory_take(memory, sizeof *symbols, MEMORY_ESSENTIAL);
    if (symbols == NULL)
        return NULL;
    symbols->texts = table_create(memory, 0, NULL);
    symbols->frames = table_create(memory, 0, NULL);
    symbols->stacks = table_create(memory, 0, NULL);
    symbols->holders = table_create(memory, 0, NULL);
    if (symbols->texts != NULL && symbols->frames != NULL && symbols->stacks != NULL && symbols->holders != NULL)
        return symbols;
    symbols_destroy(symbols);
    return NULL;
}

void symbols_destroy(struct symbols *symbols) {
    if (symbols == NULL)
        return;
    table_destroy(symbols->texts);
    table_destroy(symbols->frames);
    table_destroy(symbols->stacks);
    table_destroy(symbols->holders);
    memory_give(symbols);
}

const char *symbols_text(struct symbols *symbols, const char *text, enum memory_tier tier) {
    return table_intern(symbols->texts, text, strlen(text) + 1, tier);
}

static bool is_jdk(const char *class_name) {
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (text_starts_with(class_name, packages[i]))
            return true;
    return false;
}

static bool is_application(const char *class_name) {
    static const char *const libraries[] = {
        "jakarta.",
        "kotlin.",
        "kotlinx.",
        "scala.",
        "groovy.",
        "clojure.",
        "akka.",
        "reactor.",
        "ch.qos.",
        "com.fasterxml.",
        "com.google.common.",
        "com.google.gson.",
        "com.google.inject.",
        "com.google.protobuf.",
        "com.github.benmanes.",
        "com.ibm.ws.",
        "com.mchange.",
        "com.microsoft.sqlserver.",
        "com.mongodb.",
        "com.mysql.",
        "com.zaxxer.",
        "io.grpc.",
        "io.micrometer.",
        "io.micronaut.",
        "io.netty.",
        "io.opentelemetry.",
        "io.quarkus.",
        "io.undertow.",
        "io.vertx.",
        "net.bytebuddy.",
        "net.sf.",
        "okhttp3.",
        "okio.",
        "oracle.",
        "org.apache.",
        "org.aspectj.",
        "org.bouncycastle.",
        "org.codehaus.",
        "org.eclipse.",
        "org.glassfish.",
        "org.h2.",
        "org.hibernate.",
        "org.jboss.",
        "org.mariadb.",
        "org.postgresql.",
        "org.slf4j.",
        "org.springframework.",
        "org.wildfly.",
        "org.xnio.",
        "redis.clients.",
        "weblogic.",
    };
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (class_name[0] == libraries[i][0] && text_starts_with(class_name, libraries[i]))
            return false;
    /* A lambda's generated class has no source to look at. */
    return class_name[0] != '\0' && !is_jdk(class_name) && !text_ends_with(class_name, "$$Lambda");
}

const struct frame *symbols_frame(struct symbols *symbols, const struct frame *frame, enum memory_tier tier) {
    struct frame key;
    memset(&key, 0, sizeof key);
    key.class_name = symbols_text(symbols, frame->class_name, tier);
    key.method = symbols_text(symbols, frame->method, tier);
    key.file = frame->file != NULL ? symbols_text(symbols, frame->file, tier) : NULL;
    if (key.class_name == NULL || key.method == NULL || (key.file == NULL && frame->file != NULL))
        return NULL;
    key.line = frame->line;
    key.native = frame->native;
    key.application = is_application(key.class_name);
    return table_intern(symbols->frames, &key, sizeof key, tier);
}

const struct frame *symbols_marker(struct symbols *symbols, const char *text) {
    struct frame marker = {.class_name = "", .method = text, .line = LINE_UNKNOWN};
    return symbols_frame(symbols, &marker, MEMORY_ESSENTIAL);
}

const struct stack *symbols_stack(struct symbols *symbols, const struct stack *stack, enum memory_tier tier) {
    return table_intern(symbols->stacks, stack, STACK_BYTES(stack->depth), tier);
}

const struct holder *symbols_holder(struct symbols *symbols, const struct owner *owners, size_t length,
                                    enum memory_tier tier) {
    union {
        struct holder holder;
        char bytes[sizeof(struct holder) + LONGEST_CHAIN * sizeof *owners];
    } key = {.holder = {length}};
    memcpy(key.bytes + sizeof key.holder, owners, length * sizeof *owners);
    return table_intern(symbols->holders, &key, sizeof key.holder + length * sizeof *owners, tier);
}

int frame_compare(const struct frame *a, const struct frame *b) {
    if (a == b || a == NULL || b == NULL)
        return (a != NULL) - (b != NULL);
    int order = text_compare(a->class_name, b->class_name);
    if (order == 0)
        order = text_compare(a->method, b->method);
    if (order == 0)
        order = (a->line > b->line) - (a->line < b->line);
    if (order == 0)
        order = text_compare(a->file, b->file);
    return order != 0 ? order : a->native - b->native;
}

int stack_compare(const struct stack *a, const struct stack *b) {
    if (a == b || a == NULL || b == NULL)
        return (a != NULL) - (b != NULL);
    for (size_t i = 0; i < a->depth && i < b->depth; i++) {
        int order = frame_compare(a->frames[i], b->frames[i]);
        if (order != 0)
            return order;
    }
    return compare_u64(a->depth, b->depth);
}

static int owner_compare(const struct owner *a, const struct owner *b) {
    int order = stack_compare(a->stack, b->stack);
    if (order == 0)
        order = text_compare(a->thread, b->thread);
    if (order == 0)
        order = text_compare(a->monitor_class, b->monitor_class);
    if (order == 0)
        order = compare_u64(a->state, b->state);
    return order != 0 ? order : (a->lock_frame > b->lock_frame) - (a->lock_frame < b->lock_frame);
}

int holder_compare(const struct holder *a, const struct holder *b) {
    for (size_t i = 0; i < a->length && i < b->length; i++) {
        int order = owner_compare(&a->owners[i], &b->owners[i]);
        if (order != 0)
            return order;
    }
    return compare_u64(a->length, b->length);
}

bool frame_is_jdk(const struct frame *frame) {
    return is_jdk(frame->class_name) || frame->class_name[0] == '\0';
}

size_t stack_find_outside_jdk(const struct stack *stack) {
    size_t index = 0;
    while (index < stack->depth && frame_is_jdk(stack->frames[index]))
        index++;
    return index;
}

size_t stack_find_application(const struct stack *stack, size_t start) {
    while (start < stack->depth && !stack->frames[start]->application)
        start++;
    return start < stack->depth ? start : stack->depth;
}

size_t stack_caller_index(const struct stack *stack) {
    size_t index = stack_find_application(stack, 1);
    return index < stack->depth ? index : stack->depth > 1;
}

const struct frame *stack_caller(const struct stack *stack) {
    size_t index = stack != NULL ? stack_caller_index(stack) : 0;
    return index > 0 && stack->frames[index]->application ? stack->frames[index] : NULL;
}
