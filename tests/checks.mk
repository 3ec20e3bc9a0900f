# The checks on the project itself. The handout leaves this file out.
.PHONY: test lint lint-layers lint-format lint-shell lint-types lint-tidy bench fuzz

test: mdriver
	@CC='$(CC)' sh tests/run.sh $(CASES)

SOURCES := $(sort $(DRIVER_SOURCES) $(RUNNER_SOURCES) $(HOST_SOURCES) $(RECORDER_SOURCES)) \
	$(REFERENCES:%=mm-%.c) runner/libc.c runner/library.c courses/starter.c examples/journal.c
TEST_SOURCES := $(wildcard tests/*/*.c bench/*.c)
HEADERS := mm.h memlib.h $(wildcard */*.h driver/*/*.h runner/*/*.h tests/*/*.h courses/include/*)
STRICT := -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wundef -Wvla -Wformat-security -Wcast-function-type \
	-Wno-missing-field-initializers

lint-layers:
	@sh scripts/check-layers.sh

lint: lint-layers lint-format lint-shell lint-types lint-tidy

lint-format:
	@clang-format --dry-run -Werror $(SOURCES) runner/reference.c $(TEST_SOURCES) $(HEADERS) $(wildcard */*.js tests/*/*.js)

lint-shell:
	@shellcheck -x -P tests -e SC1091 .ci/run services/gradescope/* $(wildcard */*.sh tests/*/*.sh)

lint-types: $(SOURCES:%=build/lint/%.types)
build/lint/%.types: % $(HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(STANDARD) -O2 $(STRICT) $(DRIVER_DEFINES) -c $< -o $@

# The test allocators see the stand-in headers, as they do when the driver builds them.
tidy_flags = $(if $(filter tests/interfaces/% tests/allocators/%,$1),-std=gnu11 -DDRIVER -fgnu89-inline \
	-DMDRIVER_STAND_IN=$(if $(findstring cmu2012,$1),2,$(if $(findstring cmu2016,$1),3,4)) \
	-DMDRIVER_ALIGNMENT=16 -Icourses/include -Itests/allocators, \
	$(STANDARD) $(DRIVER_DEFINES) $(if $(filter tests/% bench/%,$1),-D_DEFAULT_SOURCE -DALIGNMENT=8 ))

lint-tidy: $(SOURCES:%=build/lint/%.tidy) $(TEST_SOURCES:%=build/lint/%.tidy)
build/lint/%.tidy: % $(HEADERS) .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(call tidy_flags,$<) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

# make bench [PARTS='allocators commands ...'] [TRACES='FOLDER ...'] [ALLOCATORS='NAME ...']
bench: mdriver build/measure
	@CC='$(CC)' ALLOCATORS='$(ALLOCATORS)' TRACES='$(TRACES)' sh bench/run.sh $(PARTS)

build/measure: bench/measure.c
	@$(CC) $(STANDARD) -O2 $< -o $@

# make fuzz [SECONDS=600] needs clang's libFuzzer.
FUZZ := clang $(STANDARD) -D_DEFAULT_SOURCE -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
build/fuzz-traces: tests/fuzz/traces.c $(wildcard driver/trace/*.c driver/base/*.c) platform/linux.c
	mkdir -p build && $(FUZZ) -Wl,--wrap=exit,--wrap=fopen,--wrap=fclose,--wrap=calloc,--wrap=realloc,--wrap=free $^ -o $@
build/fuzz-heaps: tests/fuzz/heaps.c mm-binned.c heapfile/heapfile.c memlib.c platform/linux.c $(wildcard heap/*.h)
	mkdir -p build && $(FUZZ) $(filter %.c,$^) -o $@

fuzz: fuzz-traces fuzz-heaps
fuzz-%: build/fuzz-%
	mkdir -p build/corpus-$* && cp traces/short-*.rep build/corpus-$*
	cd build && ./fuzz-$* -max_total_time=$(or $(SECONDS),600) -max_len=400 -close_fd_mask=3 \
		-detect_leaks=0 -verbosity=0 -print_final_stats=1 corpus-$*
