# SPDX-License-Identifier: GPL-2.0
# The order of the steps.  The work is done in scripts/.

define HELP
Try it
  make demo           build everything, boot it, record and report a program
  make shell          an interactive guest
  make run CMD='...'  run a shell command in the guest; fails if that does

Build (into build/out)
  make                kernel, perf, selftests and the demo program
  make kernel         bzImage
  make perf           perf, libperf and the UAPI headers, without a kernel
  make selftests      the kernel's and libperf's test programs
  make man            perf's man pages
  make tree           only unpack and patch the source, in build/linux
  make stock-kernel   the unpatched kernel, build/stock/bzImage
  make stock-perf     the unpatched perf, build/stock/bin/perf
  make series         mails for git am, in build/out/series
  make clean          remove what was built; keep build/linux and build/share

Check
  make test           every test; TESTS=regex selects, LIST=1 lists
  make lint           checkpatch, sparse, warnings, shellcheck, flake8, mypy
  make bench          every bench/*.sh; BENCH=name selects
  make fuzz           every fuzzer; FUZZ=name selects, FUZZ_SECONDS=n each

Build options
  LINUX_SRC=path      a 6.12.y tarball or tree, not Debian's; it is remembered
  JOBS=n              parallel jobs (default: one per CPU)
  PERF_FLAGS='...'    more arguments for perf's makefile, such as DEBUG=1
  V=1                 show the compilers' commands
  DEPS=0              do not check or install packages

Guest options
  KERNEL=path         boot this bzImage and build none; or "stock", "debian", or
                      "debug" for one with KASAN, UBSAN and lockdep
  CPUS=n MEMORY=MiB   size of the guest (default: 2 and 2048)
  ICOUNT=1            one CPU on which a nanosecond is one instruction
  MTTCG=1             emulate CPUs in parallel; do not toggle tracepoints then
  GUEST_USER=nobody   run without privileges
  TIMEOUT=seconds     give up on a guest after this long
  APPEND='...'        more kernel parameters
endef

# Hand these to the scripts as they were typed, with their quotes and dollars.
override CMD := $(value CMD)
override TESTS := $(value TESTS)
MAKEOVERRIDES :=
export CMD TESTS

# Each step is parallel in itself.
.NOTPARALLEL:

deps = $(if $(filter 0,$(DEPS)),,scripts/deps $(1))
boot-image := $(if $(KERNEL),$(addsuffix -kernel,$(filter stock debug,$(KERNEL))),kernel)

.PHONY: all help tree kernel perf selftests man programs stock-tree \
	stock-kernel stock-perf debug-kernel guest run shell demo test lint bench fuzz series \
	clean build-deps

all: kernel programs

help:
	@:$(info $(HELP))

build-deps:
	@$(call deps,source tree build $(if $(filter demo run shell test bench,$(MAKECMDGOALS)),guest) \
		$(filter test lint man fuzz bench,$(MAKECMDGOALS)) \
		$(if $(filter test,$(MAKECMDGOALS)),fuzz) $(if $(filter lint,$(MAKECMDGOALS)),bench))

tree:
	@$(call deps,source tree)
	@scripts/tree.py sync

stock-tree:
	@scripts/tree.py stock

kernel debug-kernel man: build-deps tree
	@scripts/build $@

perf: build-deps tree
	@scripts/build headers
	@scripts/build libperf
	@scripts/build perf

selftests: perf
	@scripts/build selftests

programs: perf selftests
	@scripts/build demo

stock-kernel stock-perf: build-deps stock-tree
	@scripts/build $@

guest: build-deps $(boot-image) programs

run: $(if $(CMD),guest)
	@[ -n "$$CMD" ] || { echo "usage: make run CMD='command'" >&2; exit 2; }
	@scripts/guest.py -- "$$CMD"

shell: guest
	@scripts/guest.py

demo: guest
	@scripts/guest.py 'exec "$$REPO/scripts/demo"'

test: $(if $(LIST),tree,guest stock-perf)
	@scripts/runtests.py $(if $(LIST),--list) -- "$$TESTS"

lint: build-deps perf
	@scripts/lint

bench: guest stock-perf
	@scripts/bench

fuzz: build-deps tree
	@scripts/fuzz

series: tree
	@scripts/export.py

clean:
	rm -rf build/out build/obj build/kernel build/stock build/debug build/tests
