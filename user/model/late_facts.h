/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What only the end of a recording tells, but what judging a page needs.  If pages
 * were judged without it, the recording is read a second time.
 */
#ifndef MODEL_LATE_FACTS_H
#define MODEL_LATE_FACTS_H

#include "base/vector.h"

struct file_facts {
	u64 index;		/* the pages that a lost use could have reached */
	u64 end;
	u64 past_end_pages;	/* dropped past the file's end, with the DELETE lost */
	bool unseen_touches;	/* an exception to touches_complete */
};

struct late_facts {
	bool known;
	bool touches_complete;	/* each use through a mapping has a FAULT or a TOUCHED */
	const char *unplaced;	/* why a use of any page may have gone unseen, or NULL */
	VECTOR(struct file_facts) files;	/* may be shorter than the model's */
	VECTOR(u64) unended;	/* the numbers of the ACCESS events that never end, sorted */
};

static inline struct file_facts *file_facts_of(const struct late_facts *facts, u32 file)
{
	return file < facts->files.count ? &facts->files.items[file] : NULL;
}

static inline void late_facts_free(struct late_facts *facts)
{
	vector_free(&facts->files);
	vector_free(&facts->unended);
}

#endif
