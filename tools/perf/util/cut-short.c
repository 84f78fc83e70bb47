// SPDX-License-Identifier: GPL-2.0
/* Files that end before their header says, after a full disk or a broken copy. */
#include <byteswap.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/bitmap.h>

#include "cut-short.h"
#include "data.h"
#include "debug.h"
#include "header.h"

static bool lies_within(struct perf_file_section section, u64 size)
{
	return section.offset <= size && section.size <= size - section.offset;
}

static struct perf_file_section native(struct perf_file_section section, bool swap)
{
	if (swap) {
		section.offset = bswap_64(section.offset);
		section.size = bswap_64(section.size);
	}
	return section;
}

static enum perf_file_cut find_cut(int fd, u64 size)
{
	struct perf_file_section data, feature;
	struct perf_file_header header = {};
	off_t pos;
	bool swap;

	if (pread(fd, &header, sizeof(header), 0) < 0 || !is_perf_magic(header.magic))
		return PERF_FILE_CUT__NONE;

	/* The header's size is small, so its bytes show the order. */
	swap = bswap_64(header.size) < header.size;
	if (size < sizeof(header) || !lies_within(native(header.attrs, swap), size))
		return PERF_FILE_CUT__HEADER;

	data = native(header.data, swap);
	if (!lies_within(data, size))
		return PERF_FILE_CUT__DATA;

	/* Neither a perf record that was killed nor the oldest format has features. */
	if (!data.size || (swap ? bswap_64(header.size) : header.size) != sizeof(header))
		return PERF_FILE_CUT__NONE;

	pos = data.offset + data.size;
	for (int n = bitmap_weight(header.adds_features, HEADER_FEAT_BITS); n; n--) {
		if (pread(fd, &feature, sizeof(feature), pos) != sizeof(feature) ||
		    !lies_within(native(feature, swap), size))
			return PERF_FILE_CUT__FEATURES;
		pos += sizeof(feature);
	}
	return PERF_FILE_CUT__NONE;
}

/* Tells the user too. This is not for the pipe format, which has no sizes. */
enum perf_file_cut perf_data__check_length(struct perf_data *data)
{
	static const char *const parts[] = {
		[PERF_FILE_CUT__HEADER]		= "header",
		[PERF_FILE_CUT__DATA]		= "records",
		[PERF_FILE_CUT__FEATURES]	= "description of the machine and the events",
	};
	enum perf_file_cut cut = PERF_FILE_CUT__NONE;
	struct stat st;

	if (!fstat(perf_data__fd(data), &st) && S_ISREG(st.st_mode))
		cut = find_cut(perf_data__fd(data), st.st_size);
	if (cut)
		pr_err("%s is truncated: it ends after %" PRIu64 " bytes, in its %s.\n",
		       data->file.path, (u64)st.st_size, parts[cut]);
	return cut;
}

/* The number of bytes from @start that are whole records. */
u64 perf_data__whole_records(struct perf_data *data, u64 start)
{
	int fd = perf_data__fd(data);
	FILE *fp = fdopen(dup(fd), "r");
	struct perf_event_header header;
	u64 pos = start;
	struct stat st;

	if (!fp)
		return 0;

	if (fstat(fd, &st))
		st.st_size = 0;
	while (!fseeko(fp, pos, SEEK_SET) && fread(&header, sizeof(header), 1, fp) &&
	       header.size >= sizeof(header) && pos + header.size <= (u64)st.st_size)
		pos += header.size;

	fclose(fp);
	return pos - start;
}
