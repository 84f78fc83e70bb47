// SPDX-License-Identifier: GPL-2.0
/* Uses <perf/marker.h> together with a linked library and a loaded one. */
#include <dlfcn.h>
#include <perf/marker.h>

void linked(void);

int main(int argc, char **argv)
{
	void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
	void (*loaded)(void);
	void *symbol;

	if (!plugin || perf_marker_buffer(1000))
		return 1;
	symbol = dlsym(plugin, "loaded");
	memcpy(&loaded, &symbol, sizeof(loaded));

	{
		PERF_SPAN("main");

		linked();
		loaded();
		perf_marker_value("one", 1);
	}
	return dlclose(plugin);
}
