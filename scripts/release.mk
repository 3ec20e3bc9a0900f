# What is made from a checkout for others. The handout leaves this file out.
.PHONY: install uninstall dist handout gradescope autolab

# What mdriver reads at run time, beside what is built; and what else it takes to build it.
RUNTIME := memlib.c memlib.h mm.h courses memory heapfile platform runner traces $(wildcard scripts/*.gp scripts/show*)
BUILDING := Makefile LICENSE mdriver.c driver preload
SOLUTIONS := heap $(REFERENCES:%=mm-%.c)

# copy(FILES, FOLDER), with their paths
copy = mkdir -p "$2" && tar cf - $1 | tar xf - --no-same-owner -C "$2"

LIBRARY = $(DESTDIR)$(PREFIX)/lib/mdriver

install: mdriver uninstall
	$(call copy,mdriver $(PRODUCTS) $(RUNTIME) $(SOLUTIONS) docs README.md LICENSE,$(LIBRARY))
	chmod -R a+rX,go-w "$(LIBRARY)"
	umask 022 && mkdir -p "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/share/man/man1"
	chmod a+rx "$(LIBRARY)/.."
	ln -s ../lib/mdriver/mdriver "$(DESTDIR)$(PREFIX)/bin/mdriver"
	umask 022 && cat docs/mdriver.1 >"$(DESTDIR)$(PREFIX)/share/man/man1/mdriver.1"

uninstall:
	rm -rf "$(LIBRARY)"
	rm -f "$(DESTDIR)$(PREFIX)/bin/mdriver" "$(DESTDIR)$(PREFIX)/share/man/man1/mdriver.1"

dist:
	rm -rf build/dist
	$(call copy,$(filter-out scripts/%,$(RUNTIME)) $(BUILDING) $(SOLUTIONS) README.md CHANGELOG.md \
		.ci .clang-format .clang-tidy bench docs examples scripts services tests,build/dist/mdriver-$(VERSION))
	tar czf build/mdriver-$(VERSION).tar.gz -C build/dist mdriver-$(VERSION)
	@echo "Wrote build/mdriver-$(VERSION).tar.gz"

# stage(NAME): the lab without its solutions, in build/NAME/malloclab
stage = rm -rf build/$1 && $(call copy,$(RUNTIME) $(BUILDING),build/$1/malloclab)

handout: mdriver
	$(call stage,handout)
	$(call copy,docs/first-hour.md docs/images/heap-map.png docs/handouts.md docs/interfaces.md docs/scoring.md docs/traces.md,build/handout/malloclab)
	cp services/handout.md build/handout/malloclab/README.md
	./mdriver new starter build/handout/malloclab/mm.c >/dev/null
	tar czf build/malloclab-handout.tar.gz -C build/handout malloclab
	@echo "Wrote build/malloclab-handout.tar.gz"

# The staff's OPTIONS, and their folder of TRACES, go into a bundle. They are tried out first.
export OPTIONS TRACES
define stage_for_grading
	$(call stage,$1)
	printf '%s' "$$OPTIONS" >build/$1/malloclab/options
	[ -z "$$TRACES" ] || { cp -RL "$$TRACES" build/$1/malloclab/staff-traces && \
		printf ' -t staff-traces' >>build/$1/malloclab/options; }
	cd build/$1/malloclab && eval "set -- $$(cat options)" && \
		../../../mdriver -g "$$@" --time 1 segregated >/dev/null
endef

gradescope: mdriver
	$(call stage_for_grading,gradescope)
	cp services/gradescope/* build/gradescope
	cd build/gradescope && tar czf lab.tar.gz malloclab && \
		sh ../../scripts/zip.sh setup.sh run_autograder lab.tar.gz >../gradescope.zip
	@echo "Wrote build/gradescope.zip"

autolab: mdriver
	$(call stage_for_grading,autolab)
	tar cf build/autograde.tar -C build/autolab malloclab
	cp services/autolab/autograde-Makefile build
	@echo "Wrote build/autograde.tar and build/autograde-Makefile"
