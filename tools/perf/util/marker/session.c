// SPDX-License-Identifier: GPL-2.0
/* Putting the markers of a batch among the other records of a session. */
#include "util/evlist.h"
#include "util/session.h"
#include "util/tool.h"
#include "session.h"
#include "unpack.h"

struct unpacked_from {
	struct perf_session	*session;
	u64			file_offset;
	const char		*file_path;
};

static int process_unpacked(union perf_event *event, u64 time, void *arg)
{
	const struct unpacked_from *from = arg;
	struct perf_session *session = from->session;
	struct ordered_events *oe = &session->ordered_events;
	bool copy_on_queue = oe->copy_on_queue;
	int ret;

	events_stats__inc(&session->evlist->stats, event->header.type);
	if (!session->tool->ordered_events || !time)
		return perf_session__deliver_event(session, event, session->tool,
						   from->file_offset, from->file_path);

	ordered_events__set_copy_on_queue(oe, true);
	ret = perf_session__queue_event(session, event, time, from->file_offset, from->file_path);
	ordered_events__set_copy_on_queue(oe, copy_on_queue);
	return ret;
}

/* Returns 1 if that has dealt with @event, 0 if it is for the session, or an error. */
int perf_session__unpack_markers(struct perf_session *session, union perf_event *event,
				 u64 file_offset, const char *file_path)
{
	struct unpacked_from from = { session, file_offset, file_path };

	if (event->header.type == PERF_RECORD_FINISHED_ROUND)
		return marker_unpacker__end_round(session->unpacker, &session->ordered_events,
						  process_unpacked, &from);

	return marker_unpacker__process(&session->unpacker, session->evlist, event,
					process_unpacked, &from);
}

/* Deliver all that is queued, and the markers that still wait for their thread. */
int perf_session__final_flush(struct perf_session *session)
{
	struct unpacked_from from = { session, 0, session->data->path };

	return marker_unpacker__finish(session->unpacker, process_unpacked, &from) ?:
	       ordered_events__flush(&session->ordered_events, OE_FLUSH__FINAL);
}
