// SPDX-License-Identifier: GPL-2.0
/* For a tool that reads a pipe and has to pass the tracing data on as it is. */
#include <internal/lib.h>
#include <stdio.h>
#include <stdlib.h>
#include <traceevent/event-parse.h>
#include <unistd.h>
#include "data.h"
#include "evlist.h"
#include "evsel.h"
#include "session.h"
#include "trace-event.h"
#include "tracing-data-pipe.h"

/* The parser wants a descriptor, and would miss what stdio has buffered from the pipe's. */
static bool parse(struct perf_session *session, const void *data, size_t size)
{
	FILE *copy = tmpfile();
	bool parsed;

	if (!copy)
		return false;
	parsed = writen(fileno(copy), data, size) == (ssize_t)size &&
		 !lseek(fileno(copy), 0, SEEK_SET) &&
		 trace_report(fileno(copy), &session->tevent, /*repipe=*/false) >= 0;
	fclose(copy);
	return parsed;
}

/* Read and parse the @size bytes after a PERF_RECORD_HEADER_TRACING_DATA. The caller frees them. */
void *tracing_data__read_pipe(struct perf_session *session, size_t size)
{
	void *data = malloc(size);
	struct evsel *evsel;

	if (!data || perf_data__read(session->data, data, size) != (ssize_t)size ||
	    !parse(session, data, size)) {
		free(data);
		return NULL;
	}

	evlist__for_each_entry(session->evlist, evsel) {
		if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT)
			evsel->tp_format = tep_find_event(session->tevent.pevent,
							  evsel->core.attr.config);
	}
	return data;
}
