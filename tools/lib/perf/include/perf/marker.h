/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * Markers: messages from a program to whoever records it with
 * "perf record -e marker". See libperf-marker(7).
 *
 * This header is all there is, for C and C++: nothing to link, and no need for
 * recent kernel headers. Names with "perf_marker__" in them are private.
 */
#ifndef __LIBPERF_MARKER_H
#define __LIBPERF_MARKER_H

#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Token for token as in the kernel's headers, which may come before or after. */
#ifndef PR_PERF_MARKER
#define PR_PERF_MARKER			0x504d524b
#define PR_PERF_MARKER_EMIT		0
#define PR_PERF_MARKER_OPEN_PAGE	1
#endif
#ifndef PERF_MARKER_MAX_SIZE
#define PERF_MARKER_TYPE_STRING		0
#define PERF_MARKER_MAX_SIZE		4096
#endif

/* perf gives no meaning to the types from here to UINT32_MAX. */
#define PERF_MARKER_TYPE_PRIVATE	0x80000000u

/* The kernel's __always_inline and the like are not available out here. */
#define PERF_MARKER__ATTR(...)		__attribute__((__VA_ARGS__))
#define PERF_MARKER__INLINE		inline PERF_MARKER__ATTR(__always_inline__)
#define PERF_MARKER__HIDDEN		PERF_MARKER__ATTR(__visibility__("hidden"))
#define PERF_MARKER__QUOTE(x)		#x
#define PERF_MARKER__STRING(x)		PERF_MARKER__QUOTE(x)

#if defined(__x86_64__) || defined(__i386__)
#define PERF_MARKER__MAX_PAGE_SIZE	4096
#else
#define PERF_MARKER__MAX_PAGE_SIZE	65536
#endif

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Each executable and shared object has one page of zeroes, over which
 * perf_marker_init() maps the kernel's count of listeners. Compared with a
 * pointer to a mapping elsewhere, that saves a load in every check, and the
 * mapping goes away with dlclose(). The page is a common symbol, which C++
 * cannot express, because every file would keep its own copy of a weak one.
 */
__asm__(".comm perf_marker__listeners, "
	PERF_MARKER__STRING(PERF_MARKER__MAX_PAGE_SIZE) ", "
	PERF_MARKER__STRING(PERF_MARKER__MAX_PAGE_SIZE) "\n"
	".hidden perf_marker__listeners\n"
	".comm perf_marker__started, 4, 4\n"
	".hidden perf_marker__started");

extern uint32_t perf_marker__listeners[PERF_MARKER__MAX_PAGE_SIZE / 4] PERF_MARKER__HIDDEN;
extern uint32_t perf_marker__started PERF_MARKER__HIDDEN;

static inline void perf_marker__map_listeners(void)
{
	const char *setting = getenv("PERF_MARKER");
	long page_size = sysconf(_SC_PAGESIZE);
	void *trial;
	int fd;

	if ((setting && !strcmp(setting, "0")) || page_size > PERF_MARKER__MAX_PAGE_SIZE)
		return;

	fd = prctl(PR_PERF_MARKER, (unsigned long)PR_PERF_MARKER_OPEN_PAGE, 0UL, 0UL, 0UL);
	if (fd < 0)
		return;

	/* A fixed mapping that is refused leaves a hole, so try it elsewhere first. */
	trial = mmap(NULL, (size_t)page_size, PROT_READ, MAP_SHARED, fd, 0);
	if (trial != MAP_FAILED) {
		munmap(trial, (size_t)page_size);
		(void)mmap(perf_marker__listeners, (size_t)page_size, PROT_READ,
			   MAP_SHARED | MAP_FIXED, fd, 0);
	}
	close(fd);
}

/**
 * perf_marker_init() - start to watch for listeners
 *
 * This happens by itself at start-up, unless every file that includes this
 * header defines PERF_MARKER_MANUAL_INIT first. Later calls do nothing.
 */
static inline void perf_marker_init(void)
{
	int saved_errno = errno;

	if (!__atomic_exchange_n(&perf_marker__started, 1, __ATOMIC_RELAXED))
		perf_marker__map_listeners();
	errno = saved_errno;
}

#ifndef PERF_MARKER_MANUAL_INIT
/* The first priority open to programs, so that other constructors can emit. */
static PERF_MARKER__ATTR(__constructor__(101)) void perf_marker__constructor(void)
{
	perf_marker_init();
}
#endif

/**
 * perf_marker_enabled() - might anybody be listening?
 *
 * Return: nonzero while a marker event is open anywhere on the system.
 */
static PERF_MARKER__INLINE int perf_marker_enabled(void)
{
	uint32_t listeners = __atomic_load_n(perf_marker__listeners, __ATOMIC_RELAXED);

	return __builtin_expect(listeners != 0, 0) != 0;
}

/*
 * Every marker leaves through here. The system call is inline so that the
 * sample's IP is in the program and not in libc; errno is then untouched too.
 */
static PERF_MARKER__INLINE int perf_marker__emit(uint32_t type, const void *data, size_t size)
{
#if defined(__x86_64__) && defined(__LP64__)
	register const void *r10 __asm__("r10") = data;
	register size_t r8 __asm__("r8") = size;
	long ret = 157; /* prctl */

	__asm__ __volatile__("syscall"
			     : "+a" (ret)
			     : "D" ((long)PR_PERF_MARKER), "S" ((long)PR_PERF_MARKER_EMIT),
			       "d" ((unsigned long)type), "r" (r10), "r" (r8)
			     : "rcx", "r11", "memory");
	return (int)ret;
#elif defined(__i386__)
	int ret = 172; /* prctl */

	__asm__ __volatile__("int $0x80"
			     : "+a" (ret)
			     : "b" (PR_PERF_MARKER), "c" (PR_PERF_MARKER_EMIT),
			       "d" (type), "S" (data), "D" (size)
			     : "memory");
	return ret;
#elif defined(__aarch64__) && defined(__LP64__)
	register long x8 __asm__("x8") = 167; /* prctl */
	register long x0 __asm__("x0") = PR_PERF_MARKER;
	register long x1 __asm__("x1") = PR_PERF_MARKER_EMIT;
	register unsigned long x2 __asm__("x2") = type;
	register const void *x3 __asm__("x3") = data;
	register size_t x4 __asm__("x4") = size;

	__asm__ __volatile__("svc #0"
			     : "+r" (x0)
			     : "r" (x8), "r" (x1), "r" (x2), "r" (x3), "r" (x4)
			     : "memory");
	return (int)x0;
#else
	int saved_errno = errno, ret = 0;

	if (prctl(PR_PERF_MARKER, (unsigned long)PR_PERF_MARKER_EMIT, (unsigned long)type,
		  data, size))
		ret = -errno;
	errno = saved_errno;
	return ret;
#endif
}

/* Ends a full buffer with "...", between two UTF-8 characters. Returns the length. */
static inline size_t perf_marker__cut(char *text)
{
	size_t len = PERF_MARKER_MAX_SIZE - sizeof("...");
	int i;

	for (i = 0; i < 3 && (text[len] & 0xc0) == 0x80; i++)
		len--;
	memcpy(text + len, "...", sizeof("..."));
	return len + strlen("...");
}

/* Out of line, to keep the buffer out of the stack frame of every caller. */
static PERF_MARKER__ATTR(__noinline__, __unused__, __format__(__printf__, 1, 2))
int perf_marker__printf(const char *format, ...)
{
	char text[PERF_MARKER_MAX_SIZE];
	int saved_errno = errno, ret;
	va_list args;
	size_t len;

	va_start(args, format);
	ret = vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	if (ret < 0) {
		ret = -errno;
	} else {
		len = (size_t)ret < sizeof(text) ? (size_t)ret : perf_marker__cut(text);
		ret = perf_marker__emit(PERF_MARKER_TYPE_STRING, text, len + 1);
	}
	errno = saved_errno;
	return ret;
}

/**
 * perf_marker() - emit a marker, if anybody listens
 * @type: PERF_MARKER_TYPE_STRING, or PERF_MARKER_TYPE_PRIVATE plus any number
 * @data: the payload; a string includes its NUL
 * @size: its size in bytes, at most PERF_MARKER_MAX_SIZE
 *
 * The arguments are not evaluated while nobody listens.
 *
 * Return: 0, or a negative error number if the kernel refused the arguments.
 */
#define perf_marker(type, data, size) \
	(perf_marker_enabled() ? perf_marker__emit(type, data, size) : 0)

/*
 * perf_printf(format, ...) - emit formatted text, if anybody listens
 *
 * Like perf_marker(). Text that does not fit is cut, and ends with "...".
 */
#define perf_printf(...) \
	(perf_marker_enabled() ? perf_marker__printf(__VA_ARGS__) : 0)

#ifdef __cplusplus
}
#endif

#endif /* __LIBPERF_MARKER_H */
