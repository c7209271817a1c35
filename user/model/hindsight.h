/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What only the end of a recording tells, but what judging a page needs.  If pages
 * were judged without it, the recording is read a second time.
 */
#ifndef MODEL_HINDSIGHT_H
#define MODEL_HINDSIGHT_H

#include "base/vector.h"

struct file_hindsight {
	u64 index;		/* the pages that a lost use could have reached */
	u64 end;
	u64 past_end_pages;	/* dropped past the file's end, with the DELETE lost */
};

struct hindsight {
	bool known;
	const char *unplaced;	/* why a use of any page may have gone unseen, or NULL */
	VECTOR(struct file_hindsight) files;	/* may be shorter than the model's */
	VECTOR(u64) unended;	/* the numbers of the ACCESS events that never end, sorted */
};

static inline struct file_hindsight *hindsight_of(const struct hindsight *hindsight, u32 file)
{
	return file < hindsight->files.count ? &hindsight->files.items[file] : NULL;
}

static inline void hindsight_free(struct hindsight *hindsight)
{
	vector_free(&hindsight->files);
	vector_free(&hindsight->unended);
}

#endif
