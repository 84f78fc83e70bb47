/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COUNTERS_PYTHON_H
#define __PERF_COUNTERS_PYTHON_H

/* A counter's increase as a Python dict. Python.h must come before this. */

#include "util/counters/delta.h"
#include "util/sample.h"

static inline PyObject *counter__python_text(const char *text)
{
	return PyUnicode_DecodeUTF8(text, strlen(text), "backslashreplace");
}

static inline PyObject *counter_delta__to_python(const struct counter_delta *delta,
						 const struct perf_sample *sample)
{
	struct evsel *evsel = delta->evsel;
	PyObject *dict;

	dict = Py_BuildValue("{s:N,s:N,s:K,s:i,s:i,s:i,s:K,s:K,s:K,s:d,s:N,s:N}",
			     "ev_name", counter__python_text(evsel__name(evsel)),
			     "unit", counter__python_text(evsel->unit ?: ""),
			     "time", (unsigned long long)sample->time,
			     "cpu", (int)sample->cpu,
			     "pid", (int)sample->pid,
			     "tid", (int)sample->tid,
			     "count", (unsigned long long)delta->increase.count,
			     "enabled", (unsigned long long)delta->increase.enabled,
			     "running", (unsigned long long)delta->increase.running,
			     "scale", evsel->scale,
			     "snapshot", PyBool_FromLong(evsel->snapshot),
			     "total", PyBool_FromLong(delta->total));
	if (!dict)
		Py_FatalError("couldn't create Python dictionary");
	return dict;
}

#endif /* __PERF_COUNTERS_PYTHON_H */
