# make            the driver and the reference allocators
# make test       the tests;  make lint, make bench, make plot
# make install    under PREFIX;  make uninstall, make dist
# make handout    what students get;  make gradescope, make autolab
VERSION := 1.0.0
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local

STANDARD := -std=c11 -D_XOPEN_SOURCE=700 -I.
WARNINGS := -Wall -Wextra -Wno-missing-field-initializers
# Before glibc 2.34, shm_open, dlsym and the threads' functions have libraries of their own.
LIBRARIES := -lm -lrt -ldl -lpthread

# What is linked with an allocator keeps these flags whatever CFLAGS says, so that timings compare.
# It has no debug information, which is how the debugger tells the student's lines from ours.
# The debugger's hooks hand their own frames on, which a tail call would have given up.
RUNNER_FLAGS := -std=c11 -D_XOPEN_SOURCE=700 -O2 -fPIC -fno-semantic-interposition -fvisibility=hidden \
	-fno-optimize-sibling-calls
SHARED_SOURCES := memlib.c platform/linux.c memory/system.c courses/growth.c courses/imports.c courses/list.c
RUNNER_SOURCES := $(SHARED_SOURCES) heapfile/heapfile.c \
	$(filter-out runner/reference.c runner/libc.c runner/library.c,$(sort $(wildcard runner/*.c runner/*/*.c)))
HOST_SOURCES := $(SHARED_SOURCES) runner/calls.c preload/host.c preload/entry.c
RECORDER_SOURCES := platform/linux.c preload/recorder.c preload/entry.c
DRIVER_SOURCES := mdriver.c platform/linux.c courses/course.c courses/dialect.c courses/interface.c $(sort $(wildcard driver/*/*.c))
DRIVER_DEFINES := -DVERSION='"$(VERSION)"' -DDEFAULT_CC='"$(CC)"' \
	-DLIBRARIES='"$(LIBRARIES)"' -DRUNNER_FLAGS='"$(RUNNER_FLAGS)"' -DRUNNER_SOURCES='"$(RUNNER_SOURCES)"'

# A reference is an mm-NAME.c that opens with "/* NAME: what it is" and stands on our headers.
# Those that the lessons cover come first, in the lessons' order.
FOUND := $(patsubst mm-%.c,%,$(shell grep -lE '^.include "(heap/|mm-)' /dev/null $(wildcard mm-*.c)))
LESSONS := implicit implicit-next implicit-best implicit-worst explicit segregated pool tree buddy binned
REFERENCES := $(filter $(FOUND),$(LESSONS)) $(filter-out $(LESSONS),$(FOUND))
RUNNERS := $(foreach name,$(REFERENCES) libc,build/runners/$(name)-8 build/runners/$(name)-16)
PRODUCTS := build/allocators.txt build/librunner.a build/libhost.a build/recorder.so build/library-runner $(RUNNERS)

.PHONY: all plot clean FORCE
.DELETE_ON_ERROR:
all: mdriver

# Grading scripts run `make mdriver`, so that target brings all the rest with it.
mdriver: $(DRIVER_SOURCES:%.c=build/driver/%.o) | $(PRODUCTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

# Changes when the compiler or its flags do, so that everything is then built again.
build/flags: FORCE
	@mkdir -p build
	@echo '$(CC) $(CFLAGS) $(RUNNER_FLAGS) $(RUNNER_SOURCES) $(VERSION)' >$@.$$$$; \
		if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi

build/driver/%.o: %.c build/flags
	@mkdir -p $(@D)
	@echo "$(CC) $<"
	@$(CC) $(STANDARD) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(DRIVER_DEFINES) -MMD -MP -c $< -o $@

build/runner/%.o: %.c build/flags
	@mkdir -p $(@D)
	@echo "$(CC) $<"
	@$(CC) $(RUNNER_FLAGS) -I. $(WARNINGS) -MMD -MP -c $< -o $@

build/librunner.a: $(RUNNER_SOURCES:%.c=build/runner/%.o)
build/libhost.a: $(HOST_SOURCES:%.c=build/runner/%.o)
build/librunner.a build/libhost.a:
	@rm -f $@
	@$(AR) rcs $@ $^

build/recorder.so: $(RECORDER_SOURCES:%.c=build/runner/%.o)
	@$(CC) -shared -Wl,-z,now -o $@ $^ -Wl,--as-needed $(LIBRARIES)

build/library-runner: build/runner/runner/library.o build/librunner.a
	@$(CC) -o $@ $^ -Wl,--as-needed $(LIBRARIES)

define runners_at
build/runners/libc-$1: build/runner/runner/libc.o build/librunner.a
	@mkdir -p $$(@D)
	@$$(CC) -o $$@ $$^ -Wl,--as-needed $$(LIBRARIES)

build/runners/%-$1: mm-%.c runner/reference.c build/librunner.a $$(wildcard heap/*.h) $$(wildcard mm-implicit.c)
	@mkdir -p $$(@D)
	@echo "$$(CC) $$< (alignment $1)"
	@$$(CC) $$(STANDARD) -O2 $$(WARNINGS) -DWITHOUT_MM_H -DALIGNMENT=$1 -DREFERENCE_SOURCE='"$$<"' \
		-o $$@ runner/reference.c build/librunner.a -Wl,--as-needed $$(LIBRARIES)
endef
$(eval $(call runners_at,8))
$(eval $(call runners_at,16))

build/allocators.txt: $(REFERENCES:%=mm-%.c) Makefile
	@mkdir -p build
	@{ for name in $(REFERENCES); do sed -n "1s/^[^:]*:/$$name/p" mm-$$name.c; done; \
		echo "libc the C library's own malloc, for comparison"; } >$@

plot: mdriver
	./mdriver report $(or $(ALLOCATORS),$(wildcard mm.c) --all) $(TRACES) -o report

clean:
	rm -rf build mdriver

-include scripts/release.mk tests/checks.mk
-include $(wildcard build/*/*.d build/*/*/*.d build/*/*/*/*.d)
