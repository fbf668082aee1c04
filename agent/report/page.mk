# Turns the page's HTML, CSS and JavaScript into the header that html.c includes.

PAGE_SOURCES := $(wildcard agent/report/page/*)
PAGE_HEADER := $(BUILD)/generated/page_bytes.h
PROJECT_CFLAGS += -I$(BUILD)/generated

# The folder is a prerequisite so that a deleted source goes too.
$(PAGE_HEADER): $(PAGE_SOURCES) agent/report/page
	@mkdir -p $(@D)
	sh agent/report/page/embed.sh >$@

# A pattern rule cannot add a prerequisite, so the variants of html.o are picked from the lists named *_OBJECTS.
PAGE_USERS := $(filter %/report/html.o,$(foreach list,$(filter %_OBJECTS,$(.VARIABLES)),$($(list))))
$(sort $(PAGE_USERS)) tidy/agent/report/html.c: $(PAGE_HEADER)
