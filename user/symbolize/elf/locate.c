// SPDX-License-Identifier: GPL-2.0
#include "symbolize/elf/locate.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "symbolize/symbols/zip.h"

struct search {
	struct identity wanted;
	u64 offset;
	const char *entry;	/* its name, if the recorded path has one */
	enum origin origin;
	char *refusal;		/* the first, which is about the likeliest file */
	bool is_no_code;	/* the very file is here, and has no ELF file at the offset */
	struct located found;
};

/* A file that has been opened, and what it has at the offset. */
struct offer {
	const char *shown;	/* its name for the user */
	int fd;
	struct image *image;
	bool is_archive;
	u32 checksum;		/* of an archive */
	char *entry;
};

static void refuse(struct search *search, char *why)
{
	if (search->refusal)
		free(why);
	else
		search->refusal = why;
}

static void look_into_archive(const struct search *search, u64 size, struct offer *offer)
{
	CLEANUP(zip_deinit) struct zip zip;
	const struct zip_entry *entry;

	offer->is_archive = zip_init(&zip, offer->fd, size);
	if (!offer->is_archive)
		return;
	offer->checksum = zip.checksum;
	entry = search->entry ? zip_entry_named(&zip, search->entry) :
				zip_entry_at(&zip, search->offset);
	if (!entry || !entry->stored)
		return;
	offer->entry = xstrdup(zip_name(&zip, entry));
	offer->image = image_from_file(offer->fd, entry->start, entry->size);
}

static bool has_build_id(struct search *search, const struct offer *offer)
{
	AUTO_FREE char *wanted = build_id_text(search->wanted.build_id);
	AUTO_FREE char *found = build_id_text(offer->image->build_id);

	if (image_has_build_id(offer->image, search->wanted.build_id))
		return true;
	refuse(search, xasprintf("%s has build id %s, but %s was recorded", offer->shown,
				 *found ? found : "none", wanted));
	return false;
}

static bool is_the_one(struct search *search, const struct offer *offer)
{
	const struct identity *wanted = &search->wanted;

	if (offer->image && wanted->build_id.size)
		return has_build_id(search, offer);
	if (wanted->checksum && (offer->image || offer->is_archive)) {
		if (wanted->checksum == (offer->is_archive ? offer->checksum :
							     image_code_checksum(offer->image)))
			return true;
		refuse(search, xasprintf("%s is another build than the recorded one", offer->shown));
		return false;
	}
	if (identity_fits(wanted, offer->fd, search->origin))
		return true;
	refuse(search, xasprintf("%s %s", offer->shown,
				 wanted->size && search->origin != FROM_SYSROOT ?
				 "has changed since it was recorded" :
				 "may be another file than the recorded one, which has no build id"));
	return false;
}

static void take(struct search *search, const char *path, const struct offer *offer)
{
	struct located *found = &search->found;

	image_free(found->image);
	found->image = offer->image;
	if (search->origin != FROM_PROCESS) {
		free(found->folder);
		found->folder = xasprintf("%.*s.", (int)(basename(path) - path), path);
	}
	if (offer->entry && !search->entry) {
		free(found->path);
		found->path = xasprintf("%s" ENTRY_MARK "%s", search->wanted.path, offer->entry);
		found->archived = true;
		found->archive_checksum = offer->checksum;
		found->start = offer->image->start;
		found->size = offer->image->size;
	}
}

static bool try_path(const char *path, void *context)
{
	struct search *search = context;
	struct stat status;
	struct offer offer = {
		.shown = search->origin == FROM_SYSROOT ? path : search->wanted.path,
		.fd = open_regular(path, &status),
	};
	bool fits;

	if (offer.fd < 0) {
		if (search->origin != FROM_SYSROOT)
			refuse(search, xasprintf("cannot open %s: %s", offer.shown,
						 errno == EINVAL ? "Not a regular file" : strerror(errno)));
		return false;
	}
	offer.image = image_from_file(offer.fd, 0, status.st_size);
	if (!offer.image)
		look_into_archive(search, status.st_size, &offer);
	fits = !(offer.image && image_is_debug_only(offer.image)) && is_the_one(search, &offer);
	if (fits && offer.image) {
		take(search, path, &offer);
	} else {
		search->is_no_code |= fits;
		search->found.archived |= fits && offer.is_archive && !search->entry;
		image_free(offer.image);
	}
	free(offer.entry);
	close(offer.fd);
	return fits;
}

/* A program that was gone too soon to be held may be in the container of one that was not. */
static bool try_this_machine(struct search *search, const char *path, const struct held_file *file,
			     const struct held *held)
{
	search->origin = FROM_PROCESS;
	if (file && file->file && try_path(file->file, search))
		return true;
	search->origin = FROM_PATH;
	if (*path != '/')
		return false;
	if (try_path(path, search))
		return true;
	for (size_t i = 0; held && i < held->roots.count; i++) {
		const char *root = held->roots.items[i];
		AUTO_FREE char *within = root ? xasprintf("%s%s", root, path) : NULL;

		if (within && try_path(within, search)) {
			search->found.root = root;
			return true;
		}
	}
	return false;
}

static bool try_sysroot(struct search *search, const char *file, struct sysroot *sysroot)
{
	const struct identity *wanted = &search->wanted;

	search->origin = FROM_SYSROOT;
	return sysroot_search(sysroot, wanted->path, wanted->build_id, try_path, search) ||
	       (search->entry && sysroot_search(sysroot, file, wanted->build_id, try_path, search));
}

/* The very file is here, so it is the measure of what the sysroot offers. */
static void prefer_unstripped(struct search *search, const char *file, struct sysroot *sysroot)
{
	const struct image *image = search->found.image;
	AUTO_FREE u8 *build_id = NULL;
	GElf_Shdr section;

	if (!sysroot->path || image->start || image_section(image, ".symtab", &section))
		return;
	build_id = xcalloc(image->build_id.size + 1, 1);
	if (image->build_id.size)
		memcpy(build_id, image->build_id.data, image->build_id.size);
	else
		search->wanted.checksum = image_code_checksum(image);
	search->wanted.build_id = (struct bytes){ build_id, image->build_id.size };
	if (!try_sysroot(search, file, sysroot) && search->refusal)
		search->found.problem = xasprintf("%s: give the recorded build with --sysroot",
						  search->refusal);
}

static void explain_failure(struct search *search)
{
	const struct identity *wanted = &search->wanted;
	struct located *found = &search->found;

	if (search->is_no_code) {
		found->problem = xasprintf("%s %s, so its code has no names", wanted->path,
					   search->entry || found->archived ?
					   "has no uncompressed ELF file where code was mapped" :
					   "is not an ELF file");
		return;
	}
	refuse(search, xasprintf("%s has no path here", wanted->path));
	found->problem = xasprintf("%s: %s", search->refusal, identity_advice(wanted));
	found->replaceable = identity_is_known(wanted);
}

static void forget_refusal(struct search *search)
{
	free(search->refusal);
	search->refusal = NULL;
}

struct located locate_binary(const struct identity *identity, u64 offset,
			     const struct held_file *file, const struct held *held,
			     struct sysroot *sysroot)
{
	struct search search = { *identity, offset, .found.path = xstrdup(identity->path) };
	AUTO_FREE char *path = xstrdup(identity->path);
	char *mark = access(path, F_OK) && !file ? strstr(path, ENTRY_MARK) : NULL;
	bool is_here;

	if (mark) {
		*mark = '\0';
		search.entry = mark + strlen(ENTRY_MARK);
	}
	is_here = try_this_machine(&search, path, file, held);
	if (is_here || sysroot->path)
		forget_refusal(&search);
	if (search.found.image)
		prefer_unstripped(&search, path, sysroot);
	else if (!is_here && sysroot->path && !try_sysroot(&search, path, sysroot))
		refuse(&search, xasprintf("%s is not in the sysroot %s", identity->path, sysroot->path));
	if (!search.found.image)
		explain_failure(&search);
	forget_refusal(&search);
	return search.found;
}
